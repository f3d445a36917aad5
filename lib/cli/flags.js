/** Reads the command line. A flag that the subcommand would ignore is refused, with its name. */
import { parseArgs } from 'node:util'
import { addon } from '../addon.js'
import { fill, readCatalogue } from '../catalogue.js'
import { outputLanguage } from './profile.js'

const text = /** @type {const} */ ({ type: 'string' })
const list = /** @type {const} */ ({ type: 'string', multiple: true })
const OPTIONS = /** @type {const} */ ({
  mode: text,
  source: text,
  'wait-for': text,
  actions: list,
  find: list,
  'link-style': text,
  offset: text,
  member: text,
  charset: text,
  'max-chars': text,
  'allow-host': list,
  'signed-in': list,
  'max-results': text,
  depth: text,
  topic: text,
  'time-range': text,
  'base-url': text,
  profile: text,
  root: list,
  url: list,
  site: list,
  keywords: list,
  fresh: { type: 'boolean' },
  'include-domains': text,
  'exclude-domains': text,
  'max-pages': text,
  engine: list,
  'searxng-url': text,
  json: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
})

const VIEW_FLAGS = ['mode', 'find', 'offset', 'member', 'charset']
const PAGE_FLAGS = ['link-style', 'max-chars', 'allow-host', 'signed-in']
const ENGINE_FLAGS = ['engine', 'searxng-url', 'base-url']
/** @type {Record<string, string[]>} */
const FLAGS = {
  fetch: [...VIEW_FLAGS, 'source', 'wait-for', 'actions', ...PAGE_FLAGS],
  read: [...VIEW_FLAGS, 'link-style', 'max-chars'],
  search: ['max-results', 'depth', 'topic', 'time-range', ...ENGINE_FLAGS],
  research: [
    'keywords',
    'url',
    'site',
    'max-pages',
    'fresh',
    'time-range',
    'include-domains',
    'exclude-domains',
    ...PAGE_FLAGS,
    ...ENGINE_FLAGS,
  ],
  mcp: ['root', ...PAGE_FLAGS, 'max-results', 'depth', ...ENGINE_FLAGS],
  login: ['profile'],
  logout: [],
  sites: [],
  doctor: ['profile', 'url'],
}

/**
 * The standard output of `mcp` belongs to the protocol, so it has no `--json`.
 * @param {string} command
 */
const flagsOf = (command) => [...FLAGS[command], ...(command === 'mcp' ? [] : ['json']), 'help']

/**
 * @param {string} key That of the message, under `cli` in the catalogue.
 * @param {Record<string, string>} [values]
 */
export const usageError = (key, values = {}) =>
  Object.assign(new Error(fill(readCatalogue(outputLanguage()).cli[key], values)), {
    code: 'ERR_PARSE_ARGS',
  })

/**
 * Node takes a negative number for a flag, unless `=` joins it to its own.
 * @param {string[]} typed
 */
function withJoinedOffset(typed) {
  const at = typed.findIndex((word, place) => word === '--offset' && /^-\d/.test(typed[place + 1]))
  return at < 0
    ? typed
    : [...typed.slice(0, at), `--offset=${typed[at + 1]}`, ...typed.slice(at + 2)]
}

/** @param {string[]} typed */
export function readFlags(typed) {
  const args = withJoinedOffset(typed)
  const { tokens, positionals } = parseArgs({ args, options: OPTIONS, strict: false, tokens: true })
  const [command = ''] = positionals
  const isKnown = Object.hasOwn(FLAGS, command)
  /** @type {Map<string, string | undefined>} */
  const given = new Map()
  for (const token of tokens) {
    if (token.kind !== 'option') continue
    const { name, rawName: flag, value, inlineValue } = token
    if (isKnown && !flagsOf(command).includes(name)) throw unknownFlag(command, name, flag)
    if (!Object.hasOwn(OPTIONS, name)) throw usageError('noSuchFlag', { flag })
    // Node refuses these two as well, but only in English.
    const takesValue = OPTIONS[/** @type {keyof typeof OPTIONS} */ (name)].type === 'string'
    if (takesValue && (value === undefined || (!inlineValue && /^-./.test(value))))
      throw usageError('missingValue', { flag })
    if (!takesValue && value !== undefined) throw usageError('strayValue', { flag })
    if (isKnown && given.has(name) && given.get(name) !== value && !mayRepeat(command, name))
      throw usageError('repeatedFlag', { command, flag })
    given.set(name, value)
  }
  return parseArgs({ args, options: OPTIONS, allowPositionals: true })
}

/**
 * @param {string} command
 * @param {string} name
 */
const mayRepeat = (command, name) =>
  command !== 'doctor' && OPTIONS[/** @type {keyof typeof OPTIONS} */ (name)] === list

/**
 * @param {string} command
 * @param {string} name A flag that the subcommand does not have.
 * @param {string} flag The same, as it was typed.
 */
function unknownFlag(command, name, flag) {
  const own = flagsOf(command)
  const meant = addon().suggestName(name, own)
  if (meant) return usageError('misspeltFlag', { command, flag, meant })
  const owners = Object.keys(FLAGS).filter((other) => FLAGS[other].includes(name))
  const flags = own.map((known) => `--${known}`).join(', ')
  const others = new Intl.ListFormat(outputLanguage()).format(owners)
  return usageError(owners.length > 0 ? 'foreignFlag' : 'unknownFlag', {
    command,
    flag,
    flags,
    others,
  })
}

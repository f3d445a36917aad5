#!/usr/bin/env node
/**
 * The `dsh-uplink` command.
 *
 * `flags.js` parses the command line. `fetch`, `read`, `search` and `research` then run on an
 * engine that takes its settings from the flags, and its keys and proxy from the environment and
 * from `$DSH_HOME/.env`. `doctor` (`doctor.js`) and `login` and `logout` (`sign-in.js`) get their
 * engine from `profile.js`, which can read a DSH profile, and so does `sites` (`sites.js`). The
 * result goes to standard output, as text or as JSON, and notes go to standard error. `mcp`
 * (`mcp.js`) takes its settings from the flags too, and then serves a client.
 */
import { readFileSync } from 'node:fs'
import { stripVTControlCharacters } from 'node:util'

import { runChecks, formatReport } from './doctor.js'
import { fill, terminalCatalogue } from '../catalogue.js'
import { Engine } from '../engine.js'
import { usageError, readFlags } from './flags.js'
import { serveMcp } from './mcp.js'
import { homeHost, indexSettings } from './profile.js'
import { progressLine } from './progress.js'
import { login, logout } from './sign-in.js'
import { sites } from './sites.js'

const words = terminalCatalogue()
const usage = () =>
  readFileSync(
    new URL(`../../locale/usage/${words.language}.txt`, import.meta.url),
    'utf8',
  ).trimEnd()

/**
 * A repeated header goes with the notes, so that the windows on standard output join to the whole.
 * @param {string} origin
 * @param {import('../native/binding.js').FetchResult} result
 * @param {{ 'max-chars'?: string }} flags
 */
function printedPage(origin, result, { 'max-chars': maxChars }) {
  const { lines, header, nextOffset, image } = result
  const isPart = result.offset > 0 || nextOffset !== undefined
  const limit = maxChars ? ` --max-chars ${maxChars}` : ''
  const notes = [
    origin,
    ...result.notes,
    lines && isPart && fill(words.cli.lines, { ...lines }),
    header && fill(words.cli.header, { header: header.trimEnd() }),
    nextOffset !== undefined && fill(words.cli.readOn, { flags: `--offset ${nextOffset}${limit}` }),
    image && words.cli.imageInJson,
  ]
  return { result, plain: result.markdown, notes: notes.filter((note) => typeof note === 'string') }
}

/**
 * The flags are passed on as they were typed, because the core reads `max-chars` as `maxChars` and
 * checks every value.
 * @type {Record<string, (engine: Engine, subject: string, flags: object) => Promise<{ result:
 *   object, plain: string, notes: string[] }>>}
 */
const COMMANDS = {
  async fetch(engine, url, flags) {
    const result = await engine.run((call) => call.fetch({ url, maxChars: 2 ** 31, ...flags }))
    return printedPage(`${result.url} (HTTP ${result.status}, ${result.source})`, result, flags)
  },
  async read(engine, path, flags) {
    const result = await engine.run((call) => call.read({ path, maxChars: 2 ** 31, ...flags }))
    return printedPage(String(result.path), result, flags)
  },
  async search(engine, query, flags) {
    const result = await engine.run((call) => call.search({ query, ...flags }))
    const sources = result.sources.map(({ title, url, snippet }, index) =>
      [`${index + 1}. ${title ?? ''}`, url, snippet].filter(Boolean).join('\n   '),
    )
    return {
      result,
      plain: [result.answer, ...sources].filter(Boolean).join('\n\n') || words.cli.noResults,
      notes: result.notes ?? [],
    }
  },
  async research(engine, question, flags) {
    const progress = progressLine()
    progress.show({ pages: 0, done: 0 })
    const result = await engine
      .research({ question, ...flags }, progress.show)
      .finally(progress.clear)
    const extents = result.sites.map((site) => fill(words.cli.searched, { ...site }))
    const failures = result.pages.flatMap(({ url, error }) => (error ? [`${url}: ${error}`] : []))
    return {
      result,
      plain: result.markdown || words.cli.noPassages,
      notes: [...extents, ...result.notes, ...failures],
    }
  },
}

/**
 * Removes escape sequences and control characters, so that a page cannot control the terminal.
 * @param {string} text
 */
const printable = (text) => stripVTControlCharacters(text).replace(/[^\P{Cc}\t\n]/gu, '')

async function main() {
  const { values, positionals } = readFlags(process.argv.slice(2))
  const {
    help,
    json,
    'allow-host': allowHosts,
    'signed-in': signedInHosts,
    'base-url': baseURL,
    'searxng-url': searxngURL,
    engine: engines = searxngURL ? ['searxng'] : undefined,
    url: urls,
    ...flags
  } = values
  const [command = '', ...operands] = positionals
  if (help) return console.log(usage())
  if (command === 'fetch' && operands.slice(1).some((word) => word.includes('://')))
    throw usageError('oneUrl')
  if (command === 'doctor') {
    if (new Set([...operands, flags.profile].filter(Boolean)).size > 1)
      throw usageError('oneProfile')
    const report = await runChecks({ profile: operands[0], url: urls?.[0], ...flags })
    process.exitCode = Object.values(report)
      .flat()
      .some(({ level }) => level === 'error')
      ? 1
      : 0
    return console.log(json ? JSON.stringify(report, null, 2) : printable(formatReport(report)))
  }
  if (
    (command === 'login' && operands.length === 1) ||
    (command === 'logout' && operands.length <= 1)
  ) {
    const { result, plain } = await (command === 'login'
      ? login(operands[0], flags.profile)
      : logout(operands[0]))
    return console.log(json ? JSON.stringify(result, null, 2) : printable(plain))
  }
  if (command === 'sites') {
    const { result, plain } = await sites(operands)
    return console.log(json ? JSON.stringify(result, null, 2) : printable(plain))
  }
  if (command === 'mcp') {
    if (operands.length > 0) throw usageError('mcpOperand', { operand: operands[0] })
    return serveMcp({ ...values, engine: engines })
  }
  if (!Object.hasOwn(COMMANDS, command) || operands.length === 0) {
    process.exitCode = 2
    return console.error(usage())
  }
  const engine = new Engine(homeHost())
  const warnings = engine.configure({
    fetch: { allowHosts, signedInHosts },
    search: { baseURL, engines, searxng: { baseURL: searxngURL } },
    research: flags.site && (await indexSettings()),
  })
  const given = command === 'research' ? { ...flags, urls } : flags
  for (const warning of warnings) console.error(warning)
  const { result, plain, notes } = await COMMANDS[command](
    engine,
    operands.join(' '),
    given,
  ).finally(() => engine.close())
  if (json) return console.log(JSON.stringify(result, null, 2))
  console.log(printable(plain))
  for (const note of notes) console.error(printable(note))
}

await main().catch(({ code, message }) => {
  process.exitCode = String(code).startsWith('ERR_PARSE_ARGS') ? 2 : 1
  if (process.argv.includes('--json') && process.argv[2] !== 'mcp')
    console.log(JSON.stringify({ error: { code, message } }, null, 2))
  else console.error(`dsh-uplink: ${printable(message)}`)
})

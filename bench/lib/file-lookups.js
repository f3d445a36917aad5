/**
 * In source, data and logs: how often a lookup is right, and what it costs the model. The right
 * answers come from Universal Ctags, JSON.parse, PyYAML and xz.
 */
import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { gzipSync } from 'node:zlib'
import { pythonPackages, systemPrograms } from '../../scripts/lib/setup.js'
import { filesOf, spread } from './debian-files.js'
import { loadSupport, median, scoped } from './support.js'

/** @typedef {{ name: string, line: number, end?: number, kind: string }} Tag */
/** @typedef {Record<string, number[]>} Tally A cost, or 1 for a right answer and 0 for a wrong one. */

const FILES_PER_PACKAGE = 40
const LOOKUPS_PER_FILE = 8
const MINIFIED_CHARS = 5000
/** The kinds that ctags gives to functions and types. Python's methods are `member`. */
const KINDS =
  /^(func|function|method|singletonMethod|subroutine|generator|class|struct|enum|interface|trait|union)$/
const LOAD_YAML = `import json, sys, yaml
def load(text):
    try: return yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError: return None
print(json.dumps([load(text) for text in json.load(sys.stdin)]))`

/** @type {Record<string, Record<string, string>>} */
const PARTS = JSON.parse(readFileSync(new URL('../lookup-files.json', import.meta.url), 'utf8'))
const [ctags] = systemPrograms('universal-ctags')
const python = pythonPackages('yaml', ['pyyaml==6.0.2'])('python')
const { open, openTools, tempFolder } = await loadSupport('index')
const output = /** @type {const} */ ({ encoding: 'utf8', maxBuffer: 1 << 30 })

/** @returns {any[]} */
const loadYaml = (/** @type {string[]} */ texts) =>
  JSON.parse(execFileSync(python, ['-c', LOAD_YAML], { ...output, input: JSON.stringify(texts) }))

/** @returns {Tag[]} */
function tagsOf(/** @type {string} */ path, /** @type {string[]} */ source) {
  const lines = execFileSync(
    ctags,
    ['--output-format=json', '--fields=+ne', '--extras=-{anonymous}', '-o', '-', path],
    { ...output, stdio: 'pipe' },
  )
  const tags = lines
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
  const isDefinition = (/** @type {Tag} */ { kind }) =>
    KINDS.test(kind) || (kind === 'member' && path.endsWith('.py'))
  // In JavaScript and Lua, ctags also reports variables and keys that hold an object or a call's result.
  const isVariable = (/** @type {Tag} */ { name, line }) =>
    /\.(js|lua)$/.test(path) &&
    new RegExp(
      `\\b${name}(?:['"]?:|\\s*=|[.[].*=)(?!.*(?:=>|\\($)|\\s*(?:async |function\\b|class\\b))|\\b${name}(?:\\.prototype)?\\[`,
    ).test(source[line - 1])
  return tags.filter((tag) => /^\w+$/.test(tag.name) && isDefinition(tag) && !isVariable(tag))
}

/** Lists the pointer of each value, with the value. @returns {[string, unknown][]} */
function pointersIn(/** @type {unknown} */ value, pointer = '') {
  if (typeof value !== 'object' || value === null) return []
  return Object.entries(value).flatMap(([key, inner]) => {
    const own = `${pointer}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`
    return [/** @type {[string, unknown]} */ ([own, inner]), ...pointersIn(inner, own)]
  })
}

await scoped(async (t) => {
  const [uplink, tools] = [open(t), openTools(t)]
  /** @type {Tally[]} */
  let tallies = []
  const add = (/** @type {string} */ name, /** @type {number} */ value) =>
    tallies.forEach((tally) => (tally[name] ??= []).push(value))
  const check = (
    /** @type {string} */ name,
    /** @type {boolean} */ isRight,
    /** @type {unknown[]} */ ...about
  ) => {
    add(name, Number(isRight))
    if (!isRight && process.argv.includes('--misses')) console.log(name, ...about)
  }
  const cost = async (/** @type {string} */ name, /** @type {object} */ request) =>
    add(`${name}, characters`, (await tools.call('read_document', request)).length)

  async function inSource(/** @type {string} */ path) {
    const lines = readFileSync(path, 'utf8').split(/(?<=\n)/)
    // Minified code has all its definitions on one line, by which no answer can be judged.
    const tags = lines.some((line) => line.length > MINIFIED_CHARS) ? [] : tagsOf(path, lines)
    for (const { name, line, end } of spread(tags, LOOKUPS_PER_FILE)) {
      const [first] = (await uplink.read({ path, find: name })).passages
      const last = first && first.line + first.markdown.split('\n').length - 1
      const isOwn = (/** @type {Tag} */ tag) =>
        tag.name === name && tag.line >= first.line && tag.line <= last
      check(
        'definition first',
        Boolean(first?.anchor?.endsWith(name)) && tags.some(isOwn),
        `${path}:${line}`,
        name,
        first?.line,
      )
      await cost('name', { path, find: name })
      const outline = await uplink.read({ path, mode: 'outline', find: name })
      if (end)
        check(
          'its lines in the outline',
          new RegExp(`#L${line}${end > line ? `-L${end}` : ''},`).test(outline.markdown),
          `${path}:${line}-${end}`,
          [outline.markdown.slice(0, 150)],
        )
      const range = { path: `${path}#L${line}-L${line + 19}` }
      check(
        'lines right',
        (await uplink.read(range)).markdown === lines.slice(line - 1, line + 19).join(''),
        range,
      )
      await cost('20 lines', range)
    }
  }

  async function inValues(/** @type {string} */ path) {
    const load = path.endsWith('.json')
      ? (/** @type {string[]} */ texts) => texts.map((text) => JSON.parse(text))
      : loadYaml
    const sample = spread(pointersIn(load([readFileSync(path, 'utf8')])[0]), LOOKUPS_PER_FILE)
    const requests = sample.map(([pointer]) => ({ path: `${path}#${encodeURI(pointer)}` }))
    const results = await Promise.all(
      requests.map((request) => uplink.read({ ...request, maxChars: 1e9 })),
    )
    // A block's last line break is no part of what is shown.
    const got = load(results.map(({ markdown }) => `${markdown}\n`))
    for (const [place, request] of requests.entries()) {
      check('value right', isDeepStrictEqual(got[place] ?? '', sample[place][1] ?? ''), request, [
        results[place].markdown.slice(0, 100),
      ])
      await cost('pointer', request)
    }
  }

  /** Each failing line is looked for in a copy of the log from which the others are removed. */
  async function inLog(/** @type {string} */ packed) {
    const lines = execFileSync('xz', ['-dc', packed], output).split('\n')
    for (const failing of spread(
      [...new Set(lines.filter((line) => line.startsWith('FAIL: ')))],
      3,
    )) {
      const own = lines.filter((line) => line === failing || !/\bFAIL\b/.test(line))
      const path = join(tempFolder(), 'tests.log.gz')
      writeFileSync(path, gzipSync(own.join('\n')))
      const [first] = (await uplink.read({ path, find: 'FAIL' })).passages
      check(
        'failing line first',
        first.line === own.indexOf(failing) + 1 && first.markdown.startsWith(failing.trimEnd()),
        packed,
        [first.markdown],
      )
      await cost('failing line', { path, find: 'FAIL' })
    }
  }

  const summarize = (/** @type {Tally} */ tally) => ({
    lookups: Object.values(tally)[0]?.length ?? 0,
    ...Object.fromEntries(
      Object.entries(tally).map(([name, values]) => [
        name,
        name.endsWith('characters')
          ? median(values)
          : `${((100 * values.filter(Boolean).length) / values.length).toFixed(1)}%`,
      ]),
    ),
  })
  for (const [part, packages] of Object.entries(PARTS)) {
    const lookUp = part.startsWith('Source')
      ? inSource
      : part.startsWith('Values')
        ? inValues
        : inLog
    /** @type {Record<string, object>} */
    const rows = {}
    const all = {}
    for (const [name, extension] of Object.entries(packages)) {
      tallies = [{}, all]
      for (const path of filesOf(name, extension, FILES_PER_PACKAGE)) await lookUp(path)
      rows[`${name} (${extension})`] = summarize(tallies[0])
    }
    console.log(part)
    console.table({ ...rows, all: summarize(all) })
  }
})

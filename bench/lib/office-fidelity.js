/** Holds the corpus's Office files against what LibreOffice shows of them, beside markitdown. */
import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { extname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { announce } from '../../scripts/lib/run.js'
import { pythonPackages } from '../../scripts/lib/setup.js'
import { corpusFolder, fromLines } from './corpus.js'
import { percent, withoutMarkup, wordsNotIn } from './word-counts.js'

/** @typedef {import('../../lib/core.js').Uplink} Uplink */
/** @typedef {{ markdown: string, notes?: string[], error?: string, ms: number }} Reading */
/** @typedef {Reading & { name: string, shown: string, agrees: boolean, lost: string[] }} Scored */

const PEER_FORMATS = ['.docx', '.pptx', '.xlsx', '.xls']
/** What we give and LibreOffice does not print, in the order in which it is taken out. */
const ADDITIONS = {
  'an embedded document': /^## Embedded: [^]*/m,
  'headers, footers and text without a place': /^## (?:Headers and footers|Other text)$[^]*/m,
  comments: /^## Comments$[^]*|^### Comments$[^]*?(?=^## |$(?![^]))|\[\^comment\d+\]/gm,
  'speaker notes, and the text of pictures': /^ *>.*/gm,
  'hidden slides': /^## Slide \d+ \(hidden\)[^]*?(?=^## |$(?![^]))/gm,
  'the data of charts': /^Chart\b.*(?:\n\n(?:\|.*\n?)+|\n\nSeries: .*)*/gm,
  'descriptions of pictures': /!\[[^\]]*\]/g,
  'formulas as TeX': /\$[^$\n]*[\\^_][^$\n]*\$/g,
  'names of sheets and slides, and marks of notes': /^## .*|\[\^\w+\]/gm,
}
const DATE = /\b(\d{1,4})[/.-](\d{1,2})[/.-](\d{2,4})\b/g

/**
 * @param {Uplink} uplink
 * @param {string} file
 * @returns {Promise<Reading>} Its time includes starting the reader.
 */
async function read(uplink, file) {
  const bytes = readFileSync(file)
  const started = performance.now()
  const result = await uplink
    .convert(bytes, { contentType: 'application/octet-stream' })
    .catch((/** @type {Error} */ error) => ({ markdown: '', error: error.message }))
  return { ...result, ms: performance.now() - started }
}

/**
 * @param {string[]} files
 * @returns {Reading[]} Their times leave out starting Python and importing.
 */
function readWithPeer(files) {
  const python = pythonPackages('office-peer', ['markitdown[docx,pptx,xlsx,xls]'])('python')
  announce('markitdown')
  const options = { encoding: /** @type {const} */ ('utf8'), maxBuffer: 1 << 30 }
  return fromLines(execFileSync(python, ['bench/lib/run_markitdown.py', ...files], options))
}

/** @param {Scored[]} files */
function summary(files) {
  const differing = files.filter(({ agrees }) => !agrees)
  // A note that only counts the pictures does not explain a difference in the text.
  const isSilent = (/** @type {Scored} */ { error, notes = [] }) =>
    !error && notes.every((note) => note.startsWith('Pictures in the file'))
  return {
    files: files.length,
    agree: percent(files.length - differing.length, files.length),
    'differ with no note': percent(differing.filter(isSilent).length, files.length),
    ms: Math.round(files.reduce((total, { ms }) => total + ms, 0)),
  }
}

/**
 * @param {Scored[]} files
 * @param {boolean} isVerbose
 */
function reportAdditions(files, isVerbose) {
  /** @type {Record<string, { files: number, words: number }>} */
  const kinds = {}
  const count = (/** @type {string} */ kind, /** @type {string[]} */ words) => {
    kinds[kind] ??= { files: 0, words: 0 }
    kinds[kind].files += Number(words.length > 0)
    kinds[kind].words += words.length
  }
  for (const { name, markdown, shown } of files) {
    let rest = markdown
    for (const [kind, pattern] of Object.entries(ADDITIONS)) {
      count(kind, wordsNotIn(withoutMarkup((rest.match(pattern) ?? []).join('\n')), shown))
      rest = rest.replace(pattern, ' ')
    }
    const added = wordsNotIn(withoutMarkup(rest.replace(DATE, ' ')), shown)
    count('other', added)
    if (isVerbose && added.length > 0) console.log(name, 'adds', added.slice(0, 12).join(' '))
  }
  console.log('Distinct words and numbers that we give and LibreOffice does not')
  console.table(kinds)
}

/**
 * Compares dates by their three numbers, since their order depends on the reader's system.
 * @param {Scored[]} files
 * @param {boolean} isVerbose
 */
function reportDates(files, isVerbose) {
  const key = (/** @type {RegExpExecArray} */ date) =>
    String(
      date
        .slice(1)
        .map((part) => Number(part) % 100)
        .toSorted((a, b) => a - b),
    )
  let [all, found] = [0, 0]
  for (const { name, markdown, shown } of files) {
    const ours = new Set([...markdown.matchAll(DATE)].map(key))
    const theirs = new Map([...shown.matchAll(DATE)].map((date) => [key(date), date[0]]))
    const lacking = [...theirs].filter(([own]) => !ours.has(own)).map(([, date]) => date)
    all += theirs.size
    found += theirs.size - lacking.length
    if (isVerbose && lacking.length > 0)
      console.log(name, 'lacks', lacking.length, 'dates:', lacking.slice(0, 5).join(' '))
  }
  console.log(`Dates that LibreOffice shows and we have: ${found} of ${all}`)
}

/**
 * `OFFICE_FILES` may name another folder, in which each file has a `.txt` beside it.
 * @param {Uplink} uplink
 * @param {boolean} isVerbose
 */
export async function compare(uplink, isVerbose) {
  const scorer = await import(pathToFileURL(join(corpusFolder(), 'score-office.mjs')).href)
  const folder = process.env.OFFICE_FILES ?? join(corpusFolder(), 'office')
  const names = readdirSync(folder)
    .filter((name) => name.endsWith('.txt'))
    .map((name) => name.slice(0, -4))
  /** @type {(name: string, reading: Reading) => Scored} */
  const score = (name, reading) => {
    const shown = readFileSync(join(folder, `${name}.txt`), 'utf8')
    const { agrees, lostWords, lostNumbers } = scorer.compare(reading.markdown, shown)
    return { ...reading, name, shown, agrees, lost: [...lostWords, ...lostNumbers] }
  }
  /** @type {Scored[]} */
  const ours = []
  for (const name of names) ours.push(score(name, await read(uplink, join(folder, name))))
  const shared = ours.filter(({ name }) => PEER_FORMATS.includes(extname(name)))
  const readings = readWithPeer(shared.map(({ name }) => join(folder, name)))
  const peer = readings.map((reading, index) => score(shared[index].name, reading))

  const formats = [...new Set(names.map((name) => extname(name)))].toSorted()
  console.log('Office files')
  console.table({
    all: summary(ours),
    ...Object.fromEntries(
      formats.map((own) => [own, summary(ours.filter(({ name }) => name.endsWith(own)))]),
    ),
    "markitdown's formats, by us": summary(shared),
    "markitdown's formats, by markitdown": summary(peer),
  })
  for (const { name, error, lost } of ours.filter(({ agrees }) => isVerbose && !agrees))
    console.log(name, error ?? `lacks ${lost.slice(0, 12).join(' ')}`)
  reportAdditions(ours, isVerbose)
  reportDates(ours, isVerbose)
}

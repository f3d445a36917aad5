/**
 * `npm run bench:documents -- CORPUS`: PDF tables, lost text and speed, beside pymupdf4llm and
 * pdfplumber.
 */
import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { announce } from '../scripts/lib/run.js'
import { pythonPackages } from '../scripts/lib/setup.js'
import { corpusFolder, fromLines } from './lib/corpus.js'
import { usePublishedBuild } from './lib/published.js'

/** @typedef {{ markdown: string, ms: number }} Reading */

const folder = corpusFolder()
const pdfsIn = (/** @type {string} */ name) =>
  readdirSync(join(folder, name))
    .filter((file) => file.endsWith('.pdf'))
    .map((file) => join(folder, name, file))
const files = [...pdfsIn('tables'), ...pdfsIn('documents')]
const { scoreTables } = await import(pathToFileURL(join(folder, 'score-tables.mjs')).href)
const python = pythonPackages('pdf-peers', ['pymupdf4llm', 'pdfplumber'])('python')
usePublishedBuild()

/** The time includes starting the reader for each file. */
async function readWithUplink() {
  const uplink = new (await import('../lib/core.js')).Uplink()
  /** @type {Reading[]} */
  const readings = []
  for (const file of files) {
    const started = performance.now()
    const { markdown } = await uplink.convert(readFileSync(file))
    readings.push({ markdown, ms: performance.now() - started })
  }
  await uplink.close()
  return readings
}

/**
 * The time leaves out starting Python and importing.
 * @param {string} peer
 * @returns {Reading[]}
 */
function readWithPeer(peer) {
  announce(peer)
  return fromLines(
    execFileSync(python, ['bench/lib/run_pdf_peer.py', peer, ...files], {
      encoding: 'utf8',
      maxBuffer: 1 << 30,
    }),
  )
}

/**
 * The share of a page's letters and digits, as PyMuPDF finds them, that are in the Markdown.
 * Running headers count too.
 * @param {string} markdown
 * @param {string} glyphs
 */
function keptShare(markdown, glyphs) {
  const lettersOf = (/** @type {string} */ text) =>
    text.normalize('NFKC').match(/[\p{L}\p{N}]/gu) ?? []
  const shown = markdown.replace(/<!--.*?-->|<\/?(?:su[bp]|br|u|mark)>|\]\(\w+:\S*\)/g, '')
  /** @type {Map<string, number>} */
  const left = new Map()
  for (const letter of lettersOf(shown)) left.set(letter, (left.get(letter) ?? 0) + 1)
  const wanted = lettersOf(glyphs)
  let kept = 0
  for (const letter of wanted) {
    const count = left.get(letter) ?? 0
    left.set(letter, count - 1)
    if (count > 0) kept++
  }
  return kept / wanted.length
}

const sum = (/** @type {number[]} */ values) => values.reduce((total, value) => total + value, 0)
const percent = (/** @type {number} */ share) => `${(100 * share).toFixed(1)}%`
const runs = {
  'dsh-uplink': await readWithUplink(),
  pymupdf4llm: readWithPeer('pymupdf4llm'),
  pdfplumber: readWithPeer('pdfplumber'),
}
const glyphs = readWithPeer('glyphs')

/** @type {Record<string, object>} */
const table = {}
for (const [name, readings] of Object.entries(runs)) {
  const markdownOf = (/** @type {unknown} */ _, /** @type {string} */ file) =>
    readings[files.findIndex((path) => basename(path) === file)].markdown
  /** @type {{ f1: number, kept: number, documents: { r: number }[] }} */
  const { f1, kept, documents } = await scoreTables(join(folder, 'tables'), markdownOf)
  const shares = readings.map(({ markdown }, index) => keptShare(markdown, glyphs[index].markdown))
  table[name] = {
    'table F1': f1.toFixed(3),
    'under half right': percent(documents.filter(({ r }) => r < 0.5).length / documents.length),
    'numbers kept': percent(kept),
    'letters kept': percent(sum(shares) / shares.length),
    'in the worst file': percent(Math.min(...shares)),
    'times as fast as pymupdf4llm': (
      sum(runs.pymupdf4llm.map(({ ms }) => ms)) / sum(readings.map(({ ms }) => ms))
    ).toFixed(1),
  }
}
console.table(table)

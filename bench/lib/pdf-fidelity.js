/** Holds the corpus's PDFs and those of Debian's manuals against pdftotext, page by page. */
import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { debianFile, systemPrograms } from '../../scripts/lib/setup.js'
import { corpusFolder } from './corpus.js'
import { percent, withoutMarkup, wordsNotIn, wordsOf } from './word-counts.js'

const MANUALS = {
  'r-doc-pdf': 'usr/share/R/doc/manual',
  'bash-doc': 'usr/share/doc/bash',
  'debian-reference-zh-cn': 'usr/share/debian-reference',
}
/** The lines at each end of a page in which a running head or a page number may stand. */
const MARGIN_LINES = 2

const pdfsIn = (/** @type {string} */ folder) =>
  readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name.endsWith('.pdf'))
    .map(({ name }) => join(folder, name))

/**
 * Sorts the words in which a page differs into kinds.
 * @param {string} markdown
 * @param {string} shown
 * @returns {Record<string, string[]>}
 */
function differences(markdown, shown) {
  const ours = withoutMarkup(markdown)
  const lines = shown.split('\n').filter((line) => line.trim())
  const margins = new Set(
    wordsOf([...lines.slice(0, MARGIN_LINES), ...lines.slice(-MARGIN_LINES)].join('\n')),
  )
  const titles = new Set(wordsOf((markdown.match(/^#.*|^\|.*\n\| ---/gm) ?? []).join('\n')))
  const [lacking, added] = [wordsNotIn(shown, ours), wordsNotIn(ours, shown)]
  // The two programs divide a word at the end of a line, or a formula, in their own ways.
  const isRejoined = (/** @type {string} */ word, /** @type {string} */ text) => {
    const known = new Set(wordsOf(text))
    return [...word].some((_, at) => known.has(word.slice(0, at)) && known.has(word.slice(at)))
  }
  const inBody = lacking.filter((word) => !margins.has(word))
  const inText = added.filter((word) => !titles.has(word))
  return {
    'lacking: running heads and page numbers': lacking.filter((word) => margins.has(word)),
    'added: bookmarks, and the repeated head of a table': added.filter((word) => titles.has(word)),
    'divided in another way': [
      ...inBody.filter((word) => isRejoined(word, ours)),
      ...inText.filter((word) => isRejoined(word, shown)),
    ],
    'lacking: other': inBody.filter((word) => !isRejoined(word, ours)),
    'added: other': inText.filter((word) => !isRejoined(word, shown)),
  }
}

/**
 * @param {import('../../lib/core.js').Uplink} uplink
 * @param {boolean} isVerbose
 */
export async function compare(uplink, isVerbose) {
  const [pdftotext] = systemPrograms('poppler-utils')
  const files = [
    ...['tables', 'documents'].flatMap((name) => pdfsIn(join(corpusFolder(), name))),
    ...Object.entries(MANUALS).flatMap(([name, folder]) => pdfsIn(debianFile(name, folder))),
  ]
  /** @type {Record<string, { pages: number, words: number }>} */
  const kinds = {}
  let [pages, agreeing] = [0, 0]
  for (const file of files) {
    const text = execFileSync(pdftotext, ['-q', '-layout', file, '-'], {
      encoding: 'utf8',
      maxBuffer: 1 << 30,
    })
    const shown = text.split('\f')
    const { markdown } = await uplink.convert(readFileSync(file))
    for (const [index, page] of markdown
      .split(/^<!-- Page \d+ -->$/m)
      .slice(1)
      .entries()) {
      const found = Object.entries(differences(page, shown[index])).filter(
        ([, words]) => words.length > 0,
      )
      const unexplained = found.filter(([kind]) => kind.endsWith('other'))
      pages += 1
      agreeing += Number(unexplained.length === 0)
      for (const [kind, words] of found) {
        kinds[kind] ??= { pages: 0, words: 0 }
        kinds[kind].pages += 1
        kinds[kind].words += words.length
      }
      for (const [kind, words] of isVerbose ? unexplained : [])
        console.log(
          `${basename(file)}, page ${index + 1}, ${kind}: ${words.slice(0, 12).join(' ')}`,
        )
    }
  }
  console.log(
    `PDFs: ${percent(agreeing, pages)} of ${pages} pages in ${files.length} files differ only in the known kinds`,
  )
  console.table(kinds)
}

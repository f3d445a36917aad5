/** Compares the words and the numbers of a Markdown text with those of a plain one. */

const WORD = /\p{sc=Han}|\d+(?:[.,]\d+)*|(?:(?!\p{sc=Han})\p{L})+/gu
const MARKUP = /<!--.*?-->|\]\([^\s)]*\)|<\/?(?:b|i|del|su[bp]|br)>|\\(?:frac|sqrt|sum|prod|int)/g

/** @param {string} text */
export const wordsOf = (text) => text.normalize('NFKC').toLowerCase().match(WORD) ?? []

/** @param {string} markdown */
export const withoutMarkup = (markdown) => markdown.replace(MARKUP, ' ')

/**
 * Returns the distinct words of `text` that `other` lacks. A word that the other only divides in
 * another way, as at the end of a line, is not lacking.
 * @param {string} text
 * @param {string} other
 */
export function wordsNotIn(text, other) {
  const words = wordsOf(other)
  const known = new Set(words)
  const joined = words.join('').replace(/[.,]/g, '')
  const isKnown = (/** @type {string} */ word) =>
    known.has(word) || joined.includes(word.replace(/[.,]/g, ''))
  return [...new Set(wordsOf(text))].filter((word) => !isKnown(word))
}

export const percent = (/** @type {number} */ part, /** @type {number} */ whole, digits = 1) =>
  `${((100 * part) / whole).toFixed(digits)}%`

/** Holds our Markdown against the text that Chromium shows, and sorts the differences into kinds. */
import { nodePackages } from '../../scripts/lib/setup.js'

/** @typedef {Map<string, number>} Bag */

const CJK = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}`
/** A number keeps its separators, so that 4.5 does not pass for 4 and 5. */
const WORD = new RegExp(
  String.raw`[${CJK}]|\p{Nd}+(?:[.,]\p{Nd}+)*|(?:(?![${CJK}])[\p{L}\p{M}])+`,
  'gu',
)
/** The words with which we name an embed or a frame. */
const OWN_LABEL =
  /(?<=\[)(?:Frame|Embedded file|Video|Audio)(?::[^\]]*)?(?=\]\()|Frame.*?shows it\)/g

const JOINED = 'Two words joined'
const UNEXPLAINED = 'Unexplained'
/** The kinds that are faults. All others are intended, and docs/reading.md gives the reasons. */
export const FAULTS = [JOINED, UNEXPLAINED]

const { default: MarkdownIt } = await nodePackages('markdown', ['markdown-it@14'])('markdown-it')
const parser = new MarkdownIt({ html: true, maxNesting: 100 })

/** @param {string} text */
function bagOf(text) {
  /** @type {Bag} */
  const bag = new Map()
  const folded = text.normalize('NFKC').toUpperCase().toLowerCase()
  for (const word of folded.replace(/[\u00ad\u200b-\u200d\u2060\ufeff]/g, '').match(WORD) ?? [])
    bag.set(word, (bag.get(word) ?? 0) + 1)
  return bag
}

/**
 * Takes the words of `other` out of `bag`, and returns how many there were.
 * @param {Bag} bag
 * @param {Bag} other
 */
function subtract(bag, other) {
  let taken = 0
  for (const [word, count] of bag) {
    const common = Math.min(count, other.get(word) ?? 0)
    taken += common
    if (common === count) bag.delete(word)
    else bag.set(word, count - common)
  }
  return taken
}

/**
 * Returns the text of the Markdown, as a parser that we did not write reads it. Pictures and
 * the numbers of lists are no part of it.
 * @param {string} markdown
 */
function textOf(markdown) {
  let text = ''
  // A footnote's label would make a link's definition of its text.
  for (const block of parser.parse(markdown.replace(/^\[\^([^\]]+)\]:/gm, '-  '), {})) {
    text += '\n'
    if (!block.children)
      text += block.type === 'html_block' ? withoutTags(block.content) : block.content
    for (const { type, content } of block.children ?? []) {
      if (type === 'text' || type === 'code_inline') text += content
      else if (type.endsWith('break') || type === 'image' || content === '<br>') text += ' '
    }
  }
  return text
}

/** @param {string} html */
const withoutTags = (html) => html.replace(/<[^>]*>/g, ' ')

/** @param {Bag} bag */
const wordsIn = (bag) => [...bag].flatMap(([word, count]) => Array(count).fill(word))

/**
 * Removes the words that one side has joined and the other has apart, and returns them.
 * @param {Bag} joined
 * @param {Bag} apart
 * @param {string} text The text that has them apart.
 * @param {boolean} takesNumbers Digits that are joined make another number, which is no mere spacing.
 */
function removeJoined(joined, apart, text, takesNumbers) {
  const words = text.normalize('NFKC').toLowerCase().match(WORD) ?? []
  /** @type {string[]} */
  const removed = []
  for (let start = 0; start < words.length && joined.size > 0; start++) {
    for (let end = start + 2; end <= Math.min(start + 16, words.length); end++) {
      const parts = words.slice(start, end)
      const whole = parts.join('')
      if (!joined.has(whole) || (!takesNumbers && /\d/.test(whole))) continue
      if (!parts.some((part) => apart.has(part))) continue
      subtract(joined, new Map([[whole, 1]]))
      subtract(apart, bagOf(parts.join(' ')))
      removed.push(whole)
    }
  }
  return removed
}

/**
 * @param {import('./shown-text.js').ShownText} shown
 * @param {string} markdown
 * @param {boolean} lacksSheets Without its linked stylesheets, a page runs its boxes together.
 */
export function differences(shown, markdown, lacksSheets) {
  const text = textOf(markdown)
  const lacking = bagOf(shown.text)
  const added = bagOf(text)
  const words = wordsIn(lacking).length
  subtract(lacking, added)
  subtract(added, bagOf(shown.text))
  /** The number of words of each kind. @type {Record<string, number>} */
  const kinds = {}
  /** @type {(kind: string, count: number) => void} */
  const count = (kind, more) => void (more > 0 && (kinds[kind] = (kinds[kind] ?? 0) + more))
  count('A space between two boxes', removeJoined(lacking, added, text, lacksSheets).length)
  for (const [kind, part] of Object.entries(shown.mayLack))
    count(`Left out: ${kind}`, subtract(lacking, bagOf(part)))
  for (const [kind, part] of Object.entries(shown.mayAdd))
    count(`Added: ${kind}`, subtract(added, bagOf(part)))
  const joined = removeJoined(added, lacking, shown.text, false)
  count(JOINED, joined.length)
  const ownLabels = markdown.match(OWN_LABEL) ?? []
  count('Added: the label of an embed', subtract(added, bagOf(ownLabels.join(' '))))
  const formulas = text.match(/\$[^$\n]+\$/g) ?? []
  if (shown.mayLack['a formula, given as TeX'] || /\\[a-z]{2}/.test(formulas.join()))
    count('Added: TeX', subtract(added, bagOf(formulas.join(' '))))
  const labels = text.match(/^(?:[a-z]{1,2}|[ivxlc]+|\d+(?:\.\d+)*)[.)]? /gim) ?? []
  count('Added: the label of an item', subtract(added, bagOf(labels.join(' '))))
  const unexplained = { lacking: wordsIn(lacking), added: wordsIn(added) }
  count(UNEXPLAINED, unexplained.lacking.length + unexplained.added.length)
  return { words, kinds, joined, ...unexplained }
}

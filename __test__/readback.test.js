/**
 * A CommonMark and GFM parser reads our Markdown back to what the page showed. The pages are
 * random, from a fixed seed.
 */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { fromMarkdown } from 'mdast-util-from-markdown'
import { gfmFromMarkdown } from 'mdast-util-gfm'
import { gfm } from 'micromark-extension-gfm'
import { open } from './support/index.js'
import { escapeHtml, random } from './support/random.js'

const { below, pick } = random(11)
const some = (most, make) => Array.from({ length: 1 + below(most) }, make)

const SIGNS = [
  '*',
  '**',
  '_',
  '__',
  '`',
  '```',
  '~',
  '~~',
  '#',
  '-',
  '+',
  '>',
  '<',
  '<b>',
  '</p>',
  '|',
  '\\',
  '[',
  ']',
  '](x)',
  '[^1]',
  ']:',
  '(',
  ')',
  '!',
  '&',
  '&amp;',
  '&#35;',
  '1.',
  '7)',
  '---',
  '===',
  '"',
  '：',
  '。',
  '€',
  '😀',
]
const LETTERS = ['word', 'Two', 'x', '42', '中文', 'é']
const HIDDEN = [
  '<span hidden>UNSEEN</span>',
  '<span style="display:none">UNSEEN</span>',
  '<script>UNSEEN</script>',
  '<!-- UNSEEN -->',
]

/**
 * Each part of a page is its HTML, the text that it shows, its blocks of code and the rows of its
 * tables.
 */
const part = (html, text, code = [], rows = []) => ({ html, text, code, rows })
const join = (parts) =>
  part(
    parts.map(({ html }) => html).join(''),
    parts.map(({ text }) => text).join(''),
    parts.flatMap(({ code }) => code),
    parts.flatMap(({ rows }) => rows),
  )
const wrap = (tag, inner, attributes = '') => ({
  ...inner,
  html: `<${tag}${attributes}>${inner.html}</${tag}>`,
})
const box = (tag, inner, attributes) => ({
  ...wrap(tag, inner, attributes),
  text: ` ${inner.text} `,
})
const plain = (text) => part(escapeHtml(text), text)
const words = () =>
  plain(some(4, () => pick([pick(SIGNS), pick(LETTERS), pick(LETTERS), ' '])).join(''))

function inline(depth, isInLink) {
  const inner = (isLink = isInLink) => inline(depth - 1, isLink)
  const kinds = [
    () => wrap(pick(['b', 'strong', 'i', 'em', 'strike', 'u', 'sub']), inner()),
    // Two links that touch would be set apart as boxes.
    () => join([isInLink ? words() : wrap('a', inner(true), ' href="/to"'), words()]),
    // GFM cannot say a backslash before a bar in a cell's code.
    () => wrap('code', plain(words().text.replaceAll('\\', '/'))),
    () => part(pick(HIDDEN), ''),
  ]
  return join(some(3, () => (depth > 0 && below(2) ? pick(kinds)() : words())))
}

const line = () => join([inline(3), plain(pick(LETTERS)), inline(1)])
const lines = () => join(some(2, (_, n) => join([n ? part('<br>', ' ') : plain(''), line()])))

function code() {
  const text = ['first', ...some(3, () => pick(['', '  ', '\t']) + words().text.trimEnd()), 'last']
    .map((row) => row.trimEnd())
    .join('\n')
  return part(`<pre>${escapeHtml(text)}</pre>`, ` ${text} `, [text])
}

function table() {
  const columns = 2 + below(2)
  const rows = Array.from({ length: 2 + below(2) }, () => Array.from({ length: columns }, lines))
  const html = rows.map((cells, n) =>
    wrap('tr', join(cells.map((cell) => box(n ? 'td' : 'th', cell)))),
  )
  return {
    ...box('table', join(html)),
    rows: rows.map((cells) => cells.map(({ text }) => squeeze(text))),
  }
}

function blocks(depth) {
  const content = () =>
    below(2)
      ? lines()
      : join([below(2) ? lines() : plain(''), blocks(depth - 1), below(3) ? plain('') : lines()])
  const list = (tag, attributes) => box(tag, join(some(3, () => box('li', content()))), attributes)
  const leaves = [
    () => box('p', lines()),
    () => box(`h${1 + below(6)}`, line()),
    code,
    table,
    () => part('<hr>', ' '),
  ]
  const branches = [
    () => box(pick(['div', 'section', 'blockquote']), content()),
    () => list('ul'),
    () => list('ol', pick(['', ' start=7'])),
    () => box('dl', join([box('dt', line()), box('dd', join([plain('DEFINED '), content()]))])),
  ]
  return join(some(3, () => pick(depth > 0 && below(3) ? branches : leaves)()))
}

const squeeze = (text) => text.split(/\s+/).filter(Boolean).join(' ')
const INLINE = new Set(['emphasis', 'strong', 'delete', 'link'])

function textOf(node) {
  if (node.type === 'html')
    return node.value === '<br>' ? ' ' : node.value.replace(/^<\/?(b|i|del|sub)>$/, '')
  if (node.type === 'text' || node.type === 'inlineCode') return node.value
  const inner = node.value ?? node.children?.map(textOf).join('') ?? ''
  return INLINE.has(node.type) ? inner : ` ${inner} `
}

const all = (node, type) =>
  node.type === type ? [node] : (node.children ?? []).flatMap((child) => all(child, type))

test('in full, every visible word comes out once and in order, and so do the code and the cells', async (t) => {
  const uplink = open(t)
  for (let round = 0; round < 1000; round++) {
    const page = blocks(round % 4)
    const { markdown } = await uplink.convert(`<body>${page.html}`, {
      url: 'https://site.example/',
      mode: 'full',
    })
    const tree = fromMarkdown(markdown, {
      extensions: [gfm()],
      mdastExtensions: [gfmFromMarkdown()],
    })
    const read = {
      // The colon that marks a definition is ours.
      text: squeeze(textOf(tree)).replaceAll(': DEFINED', 'DEFINED'),
      code: all(tree, 'code').map(({ value }) => value),
      rows: all(tree, 'tableRow').map((row) => row.children.map((cell) => squeeze(textOf(cell)))),
    }
    assert.deepEqual(
      read,
      { text: squeeze(page.text), code: page.code, rows: page.rows },
      `${page.html}\n\n${markdown}`,
    )
  }
})

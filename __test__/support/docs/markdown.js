/** Reads the code blocks, links and anchors of the project's Markdown files. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fromMarkdown } from 'mdast-util-from-markdown'
import { gfmFromMarkdown } from 'mdast-util-gfm'
import { gfm } from 'micromark-extension-gfm'
import { root } from '../../../scripts/lib/run.js'

export const MANUAL = [
  'README.md',
  'README.zh.md',
  ...readdirSync(join(root, 'docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`)
    .toSorted(),
]

const descendants = (node) => [node, ...(node.children ?? []).flatMap(descendants)]

function nodesOf(page) {
  const options = { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }
  return descendants(fromMarkdown(readFileSync(join(root, page), 'utf8'), options))
}

export const blocksOf = (page) => nodesOf(page).filter(({ type }) => type === 'code')

const attributes = (html, names) =>
  [...html.matchAll(new RegExp(`\\b(?:${names})="([^"]*)"`, 'g'))].map((match) => match[1])

export const linksOf = (page) =>
  nodesOf(page).flatMap(({ type, url, value }) =>
    type === 'html' ? attributes(value, 'href|src') : (url ?? []),
  )

/** The anchors that GitHub gives the headings, and those that the page sets itself. */
export function anchorsOf(page) {
  const counts = new Map()
  return nodesOf(page).flatMap((node) => {
    if (node.type === 'html') return attributes(node.value, 'id|name')
    if (node.type !== 'heading') return []
    const slug = descendants(node)
      .map(({ value = '' }) => value)
      .join('')
      .toLowerCase()
      .replace(/[^\p{L}\p{N}\p{M}_ -]/gu, '')
      .replaceAll(' ', '-')
    const count = counts.get(slug) ?? 0
    counts.set(slug, count + 1)
    return count > 0 ? `${slug}-${count}` : slug
  })
}

/** Gives a block another text. The page is read again, since an earlier block may have grown. */
export function rewriteBlock(page, index, text) {
  const source = readFileSync(join(root, page), 'utf8')
  const { lang, position } = blocksOf(page)[index]
  const longest = Math.max(2, ...(text.match(/^ *`+/gm) ?? []).map((run) => run.trim().length))
  const fence = '`'.repeat(longest + 1)
  const indent = ' '.repeat(position.start.column - 1)
  const block = `${fence}${lang}\n${text}\n${fence}`.replace(/\n(?=.)/g, `\n${indent}`)
  writeFileSync(
    join(root, page),
    source.slice(0, position.start.offset) + block + source.slice(position.end.offset),
  )
}

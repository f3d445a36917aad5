/** A labelled corpus on disk: `truth.jsonl`, `pages/<id>.html.gz` and the scorer `score.mjs`. */
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { cache, once, root, run } from '../../scripts/lib/run.js'
import { pythonPackages } from '../../scripts/lib/setup.js'

/**
 * @typedef {{ id: string, url: string, type: string, text: string, html: string, site: string,
 *   fold: number }} Page
 */
/** @typedef {Record<string, Record<string, number | null>>} Scores */

const FOLDS = 5
/** The kinds of web page whose F1 is reported, and the scorer's name for each. */
const KINDS = {
  docs: 'type:documentation',
  forums: 'type:forum',
  Chinese: 'set:magic-zh',
  products: 'type:product',
  catalogues: 'type:collection',
  listings: 'type:listing',
}

/** The script's arguments that are not flags. */
export const operands = process.argv.slice(2).filter((word) => !word.startsWith('--'))

export const corpusFolder = () => {
  const [given] = operands
  if (!given) throw new Error('Name the corpus folder after `--`.')
  return resolve(process.env.INIT_CWD ?? '.', given)
}

/** @param {unknown[]} rows */
export const toLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('')

/** @param {string} text */
export const fromLines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))

/**
 * The pages fall into folds by site. A manual's site is its generator, which starts the name of its
 * set.
 * @param {string} folder
 * @returns {Page[]}
 */
export function readPages(folder) {
  return fromLines(readFileSync(join(folder, 'truth.jsonl'), 'utf8')).map((truth) => {
    const url = URL.canParse(truth.url) ? truth.url : 'https://unknown.example/'
    const domain =
      /[^.]+(\.(com?|org|net|gov|edu|ac)(?=\...$))?\.[^.]+$/.exec(new URL(url).hostname)?.[0] ?? url
    const site = truth.type === 'manual' ? truth.set.split('-')[0] : domain
    const hash = createHash('sha256').update(site).digest().readUInt32BE()
    const html = gunzipSync(readFileSync(join(folder, 'pages', `${truth.id}.html.gz`))).toString()
    return { ...truth, url, html, site, fold: (hash >>> 8) % FOLDS }
  })
}

/**
 * The corpus's web pages, and the manuals that its `manuals.py` builds from its own table and from
 * ours.
 * @param {string} folder
 * @returns {Record<string, Page[]>}
 */
export function readParts(folder) {
  const python = pythonPackages('manuals', ['lxml', 'cssselect'])('python')
  /** @type {(name: string, table: string) => Page[]} */
  const manuals = (name, table) => {
    const built = join(cache, name)
    once(built, readFileSync(table, 'utf8'), `Building the manuals of ${table}`, () =>
      run(python, [join(folder, 'manuals.py'), built, table]),
    )
    return readPages(built)
  }
  return {
    'Web pages': readPages(folder),
    "The corpus's manuals": manuals('corpus-manuals', join(folder, 'manuals.json')),
    'More manuals': manuals('more-manuals', join(root, 'bench/manuals.json')),
  }
}

/**
 * Runs the corpus's own scorer on some of its pages.
 * @param {string} folder
 * @param {Page[]} pages
 * @param {{ id: string, markdown: string }[]} predictions
 * @returns {Scores}
 */
export function score(folder, pages, predictions) {
  const scratch = mkdtempSync(join(tmpdir(), 'uplink-score-'))
  try {
    writeFileSync(
      join(scratch, 'truth.jsonl'),
      toLines(pages.map((page) => ({ ...page, html: undefined }))),
    )
    writeFileSync(join(scratch, 'predictions.jsonl'), toLines(predictions))
    const args = [join(folder, 'score.mjs'), scratch, join(scratch, 'predictions.jsonl'), '--json']
    return JSON.parse(
      execFileSync(process.execPath, args, { encoding: 'utf8', maxBuffer: 1 << 26 }),
    )
  } finally {
    rmSync(scratch, { recursive: true })
  }
}

/**
 * One row of the table in docs/figures.md.
 * @param {Scores} scores
 */
export function summarize({ all, ...groups }) {
  const percent = (/** @type {number | null} */ share) =>
    share === null ? '' : `${(100 * share).toFixed(1)}%`
  const kinds = Object.entries(KINDS).filter(([, group]) => group in groups)
  return {
    P: all.p?.toFixed(3),
    R: all.r?.toFixed(3),
    F1: all.f1?.toFixed(3),
    ...Object.fromEntries(kinds.map(([name, group]) => [name, groups[group].f1?.toFixed(3)])),
    whole: percent(all.whole),
    lost: percent(all.lost),
    code: percent(all.code),
    rows: percent(all.rows),
  }
}

/** A labelled corpus on disk: `truth.jsonl`, `pages/<id>.html.gz` and the scorer `score.mjs`. */
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { gunzipSync } from 'node:zlib'

/** @typedef {{ id: string, url: string, type: string, text: string, html: string, isHeldOut: boolean, fold: number }} Page */
/** @typedef {Record<string, Record<string, number | null>>} Scores */

const FOLDS = 4

export const corpusFolder = () => {
  const [given] = process.argv.slice(2).filter((word) => !word.startsWith('--'))
  if (!given) throw new Error('Name the corpus folder after `--`.')
  return resolve(process.env.INIT_CWD ?? '.', given)
}

/** @param {unknown[]} rows */
export const toLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('')

/** @param {string} text */
export const fromLines = (text) => text.trim().split('\n').map((line) => JSON.parse(line))

/**
 * A third of the sites is held out. The rest falls into folds, also by site.
 * @param {string} folder
 * @returns {Page[]}
 */
export function readPages(folder) {
  return fromLines(readFileSync(join(folder, 'truth.jsonl'), 'utf8')).map((truth) => {
    const url = URL.canParse(truth.url) ? truth.url : 'https://unknown.example/'
    const site = /[^.]+(\.(com?|org|net|gov|edu|ac)(?=\...$))?\.[^.]+$/.exec(new URL(url).hostname)?.[0] ?? url
    const hash = createHash('sha256').update(site).digest().readUInt32BE()
    const html = gunzipSync(readFileSync(join(folder, 'pages', `${truth.id}.html.gz`))).toString()
    return { ...truth, url, html, isHeldOut: hash % 3 === 0, fold: (hash >>> 8) % FOLDS }
  })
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
    writeFileSync(join(scratch, 'truth.jsonl'), toLines(pages.map((page) => ({ ...page, html: undefined }))))
    writeFileSync(join(scratch, 'predictions.jsonl'), toLines(predictions))
    const args = [join(folder, 'score.mjs'), scratch, join(scratch, 'predictions.jsonl'), '--json']
    return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }))
  } finally {
    rmSync(scratch, { recursive: true })
  }
}

/**
 * One row of the table in docs/figures.md.
 * @param {Scores} scores
 */
export function summarize({ all, ...groups }) {
  const f1 = (/** @type {string} */ group) => groups[group]?.f1?.toFixed(3)
  const percent = (/** @type {number | null} */ share) => `${(100 * Number(share)).toFixed(1)}%`
  return {
    P: all.p?.toFixed(3),
    R: all.r?.toFixed(3),
    F1: all.f1?.toFixed(3),
    docs: f1('type:documentation'),
    forums: f1('type:forum'),
    Chinese: f1('set:magic-zh'),
    lost: percent(all.lost),
    code: percent(all.code),
    rows: percent(all.rows),
  }
}

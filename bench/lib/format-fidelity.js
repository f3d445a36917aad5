/** Holds a workbook of every built-in number format and the usual custom ones against LibreOffice. */
import { mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { cache, run } from '../../scripts/lib/run.js'
import { pythonPackages, systemPrograms } from '../../scripts/lib/setup.js'

/** @typedef {{ format: string, value: string, ours: string, theirs: string }} Cell */

/** Tabs between the cells, no quotes, UTF-8, and each value as it is shown. */
const AS_SHOWN = 'csv:Text - txt - csv (StarCalc):9,,76,1,,1033,false,true,true'
const REGIONAL_DATE = /^built-in (?:14|22|2[7-9]|3[0-6]|5[0-8])$/
const REGIONAL_MONEY = /^built-in (?:[5-8]|4[1-4])$/

/**
 * The kinds of difference, of which a cell has the first that fits.
 * @type {Record<string, (cell: Cell) => boolean>}
 */
const KINDS = {
  'the same': ({ ours, theirs }) => ours === theirs,
  "the format depends on the reader's system: we give ISO 8601": ({ format }) =>
    REGIONAL_DATE.test(format),
  "the currency depends on the reader's system: we give none": ({ format, ours, theirs }) =>
    REGIONAL_MONEY.test(format) && ours === theirs.replace('$', ''),
  'only its colour marks a negative number: we add the minus': ({ ours, theirs, format }) =>
    format.includes('[Red]') && ours === `-${theirs}`,
  other: () => true,
}

/**
 * @param {import('../../lib/core.js').Uplink} uplink
 * @param {boolean} isVerbose
 */
export async function compare(uplink, isVerbose) {
  const folder = join(cache, 'number-formats')
  const workbook = join(folder, 'formats.xlsx')
  mkdirSync(folder, { recursive: true })
  run(pythonPackages('workbook-writer', ['xlsxwriter'])('python'), [
    'bench/lib/write_formats.py',
    workbook,
  ])
  const profile = `-env:UserInstallation=${pathToFileURL(join(folder, 'profile'))}`
  run(systemPrograms('libreoffice-calc')[0], [
    profile,
    '--headless',
    '--convert-to',
    AS_SHOWN,
    '--outdir',
    folder,
    workbook,
  ])

  const { markdown } = await uplink.convert(readFileSync(workbook))
  const rows = markdown
    .split('\n')
    .filter((line) => line.startsWith('|'))
    .slice(2)
  const lines = readFileSync(join(folder, 'formats.csv'), 'utf8').trimEnd().split('\n').slice(1)
  if (rows.length !== lines.length)
    throw new Error(`${rows.length} rows of ${lines.length} were read`)
  const counts = Object.fromEntries(Object.keys(KINDS).map((kind) => [kind, 0]))
  for (const [index, line] of lines.entries()) {
    const [format, value, shown = ''] = line.split('\t')
    const written = rows[index].slice(2, -2).split(' | ').at(-1) ?? ''
    const [ours, theirs] = [written.replace(/\\(?=\W|_)/g, ''), shown].map((text) =>
      text.replace(/\s/g, ''),
    )
    const kind = Object.keys(KINDS).find((own) => KINDS[own]({ format, value, ours, theirs })) ?? ''
    counts[kind] += 1
    if (isVerbose && kind === 'other')
      console.log(`${value} as ${format}: ${written}, and ${shown} in LibreOffice`)
  }
  console.log(`Number formats, ${lines.length} cells`)
  console.table(counts)
}

/**
 * `npm run bench:fidelity -- CORPUS [PART...] [--verbose] [--built]`: holds our output against what
 * a program that we did not write shows. The parts are `--pages` and `--applications` (Chromium),
 * `--office` and `--formats` (LibreOffice), and `--pdfs` (poppler). Without any, all are run.
 */
import { usePublishedBuild } from './lib/published.js'

const PARTS = ['--pages', '--applications', '--office', '--formats', '--pdfs']
const has = (/** @type {string} */ flag) => process.argv.includes(flag)
const wants = (/** @type {string} */ part) => has(part) || !PARTS.some(has)

usePublishedBuild()
if (wants('--pages') || wants('--applications')) {
  const { comparePages, compareApplications, close } = await import('./lib/page-fidelity.js')
  try {
    if (wants('--pages')) await comparePages()
    if (wants('--applications')) await compareApplications()
  } finally {
    await close()
  }
}
const uplink = new (await import('../lib/core.js')).Uplink()
const isVerbose = has('--verbose')
try {
  if (wants('--office')) await (await import('./lib/office-fidelity.js')).compare(uplink, isVerbose)
  if (wants('--formats'))
    await (await import('./lib/format-fidelity.js')).compare(uplink, isVerbose)
  if (wants('--pdfs')) await (await import('./lib/pdf-fidelity.js')).compare(uplink, isVerbose)
} finally {
  await uplink.close()
}

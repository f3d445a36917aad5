/** `dsh-uplink doctor`: the card's checks, on the settings of a DSH profile. */
import { DEFAULT_PROFILE, inProfile } from './profile.js'
import { fill, terminalWords } from '../words.js'

const MARKS = { ok: '✔', note: '·', warning: '!', error: '✖' }

/**
 * @param {{ profile?: string, url?: string }} options
 * @returns {Promise<Record<string, Card.Finding[]>>} By group.
 */
export function examine({ profile = DEFAULT_PROFILE, url }) {
  return inProfile(profile, async (engine, findings) => {
    const check = async (/** @type {string} */ group, test = false) =>
      (await engine.run((call) => call.check({ group, test, url }))).findings
    /** @type {Record<string, Card.Finding[]>} */
    const report = { settings: [...findings, ...(await check('settings'))] }
    for (const group of ['fetch', 'search', 'jiuwen'])
      report[group] = [...(await check(group)), ...(await check(group, true))]
    report.log = await check('log')
    return report
  })
}

/** @param {Record<string, Card.Finding[]>} report */
export function inWords(report) {
  const words = terminalWords()
  const line = (/** @type {Card.Finding} */ { level, key, values }) => {
    // A block to paste keeps its own indentation.
    const detail = values.detail ? `\n${key === 'leftovers' ? '\n' : '    '}${values.detail}` : ''
    const source = values.source
      ? `${words.sources[values.source]}${key === 'searched' ? '' : ':'} `
      : ''
    return `  ${MARKS[level]} ${source}${fill(words.findings[key], values)}${detail}`
  }
  return Object.entries(report)
    .map(([group, findings]) => [words.card[group], ...new Set(findings.map(line))].join('\n'))
    .join('\n\n')
}

/** `dsh-uplink doctor`, which runs the card's checks on the settings of a DSH profile. */
import { DEFAULT_PROFILE, withProfile } from './profile.js'
import { fill, terminalCatalogue } from '../catalogue.js'

const MARKS = { ok: '✔', note: '·', warning: '!', error: '✖' }

/**
 * @param {{ profile?: string, url?: string }} options
 * @returns {Promise<Record<string, Card.Finding[]>>} The findings of each group of settings.
 */
export function runChecks({ profile = DEFAULT_PROFILE, url }) {
  return withProfile(profile, async (engine, findings) => {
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
export function formatReport(report) {
  const words = terminalCatalogue()
  const line = (/** @type {Card.Finding} */ { level, key, values }) => {
    // A block of YAML is not indented, so that the user can paste it as it is.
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

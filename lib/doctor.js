/** `dsh-uplink doctor`: the card's checks, on the settings of a DSH profile. */
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseEnv } from 'node:util'
import { defaultHome, Engine } from './engine.js'
import { wordsIn } from './words.js'

const MARKS = { ok: '✔', note: '·', warning: '!', error: '✖' }

const dotEnv = (/** @type {string} */ folder) => (existsSync(join(folder, '.env')) ? /** @type {NodeJS.Dict<string>} */ (parseEnv(readFileSync(join(folder, '.env'), 'utf8'))) : {})

/**
 * @param {{ profile?: string, url?: string }} options
 * @returns {Promise<Record<string, Card.Finding[]>>} By group.
 */
export async function examine({ profile = 'web', url }) {
  const home = defaultHome()
  // DSH's order, in which a project's .env may supply keys but not endpoints.
  const [variables, keys] = [{ ...dotEnv(home), ...process.env }, { ...dotEnv(home), ...dotEnv('.'), ...process.env }]
  /** @type {Record<string, unknown> | null} */
  let stored = null
  const engine = new Engine({ home, variable: (name) => variables[name], key: (name) => keys[name], credential: async (name) => stored?.[name]?.toString() })
  const check = async (/** @type {string} */ group, test = false) => (await engine.run('check', { group, test, url })).findings
  try {
    const { settings, credentials, findings } = await engine.run('readProfile', { home, profile })
    stored = credentials
    engine.configure(settings)
    /** @type {Record<string, Card.Finding[]>} */
    const report = { settings: [...findings, ...(await check('settings'))] }
    for (const group of ['fetch', 'search', 'jiuwen']) report[group] = [...(await check(group)), ...(await check(group, true))]
    return report
  } finally {
    await engine.close()
  }
}

/** @param {Record<string, Card.Finding[]>} report */
export function inWords(report) {
  const words = wordsIn(process.env.LC_ALL || process.env.LANG || Intl.DateTimeFormat().resolvedOptions().locale)
  const line = (/** @type {Card.Finding} */ { level, key, values }) => {
    const text = words.findings[key].replace(/\{(\w+)\}/g, (_, name) => String(values[name]))
    // A block to paste keeps its own indentation.
    const detail = values.detail ? `\n${key === 'leftovers' ? '\n' : '    '}${values.detail}` : ''
    return `  ${MARKS[level]} ${values.source ? `${words.sources[values.source]}: ` : ''}${text}${detail}`
  }
  return Object.entries(report).map(([group, findings]) => [words.card[group], ...new Set(findings.map(line))].join('\n')).join('\n\n')
}

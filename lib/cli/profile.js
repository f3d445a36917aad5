/**
 * Opens an engine outside DSH with the settings, the keys and the `.env` files of a DSH profile.
 */
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseEnv } from 'node:util'
import { terminalLanguage } from '../catalogue.js'
import { defaultHome, Engine } from '../engine.js'

export const DEFAULT_PROFILE = 'web'

/** Programs read the output of `--json`, so it is the same in every locale. */
export const outputLanguage = () => (process.argv.includes('--json') ? 'en' : terminalLanguage())

/** @type {Pick<import('../engine.js').Host, 'frontEnd' | 'locale'>} */
export const commandHost = {
  frontEnd: 'command',
  locale: () => ({ language: outputLanguage(), hasCard: false }),
}

const dotEnv = (/** @type {string} */ folder) =>
  existsSync(join(folder, '.env'))
    ? /** @type {NodeJS.Dict<string>} */ (parseEnv(readFileSync(join(folder, '.env'), 'utf8')))
    : {}

/**
 * Returns the process's variables over those of the `.env` file in DSH's home, so that a command
 * uses the proxy and the keys that `doctor` has checked.
 * @returns {import('../engine.js').Host}
 */
export function homeHost() {
  const inFile = dotEnv(defaultHome())
  const variable = (/** @type {string} */ name) => process.env[name] ?? inFile[name]
  return { ...commandHost, variable, key: variable }
}

export const hasDefaultProfile = () =>
  existsSync(join(defaultHome(), 'profiles', DEFAULT_PROFILE, 'package.json'))

/**
 * Returns the default profile's settings for the indexes of sites. The command shares those indexes
 * with DSH, and must not fill a disk on which the user keeps none.
 */
export async function indexSettings() {
  if (!hasDefaultProfile()) return undefined
  const { settings } = await withProfile(undefined, (engine) =>
    engine.run((call) => call.readProfile(defaultHome(), DEFAULT_PROFILE)),
  )
  return /** @type {{ research?: unknown } | null} */ (settings)?.research
}

/**
 * @template T
 * @param {string | undefined} profile Without a profile, the engine has the default settings.
 * @param {(engine: Engine, findings: Card.Finding[]) => Promise<T>} work It also gets the findings
 *   about the profile's files.
 */
export async function withProfile(profile, work) {
  const home = defaultHome()
  // This is DSH's order of precedence. A project's .env may supply keys, but not endpoints.
  const variables = { ...dotEnv(home), ...process.env }
  const keys = { ...dotEnv(home), ...dotEnv('.'), ...process.env }
  /** @type {Record<string, unknown> | null} */
  let stored = null
  const engine = new Engine({
    ...commandHost,
    home,
    variable: (name) => variables[name],
    key: (name) => keys[name],
    credential: async (name) => stored?.[name]?.toString(),
  })
  try {
    if (profile === undefined) return await work(engine, [])
    const { settings, credentials, findings } = await engine.run((call) =>
      call.readProfile(home, profile),
    )
    stored = credentials
    engine.configure(settings)
    return await work(engine, findings)
  } finally {
    await engine.close()
  }
}

/**
 * Opens the plugin's engine. It reads DSH's environment, follows each change of the settings, and
 * closes when the plugin is unloaded.
 */
import { terminalLanguage } from '../catalogue.js'
import { Engine } from '../engine.js'
import { warn } from './errors.js'
import { currentSettings } from './settings.js'

/**
 * @param {Dsh.Context} ctx
 * @param {Dsh.Config} config
 * @param {import('./language.js').PersonLocale} locale
 * @returns {Engine | Error} An error if the addon cannot load.
 */
export function openEngine(ctx, config, locale) {
  let engine
  try {
    engine = new Engine({
      ...hostOf(ctx),
      locale: () => ({ language: locale.language, hasCard: locale.hasCard }),
    })
  } catch (error) {
    warn(`${/** @type {Error} */ (error).message} Until then, web_fetch uses DSH's own provider.`)
    return /** @type {Error} */ (error)
  }
  /** @type {string[]} */
  let shown = []
  const configure = () => {
    const inTerminal = { language: terminalLanguage(), hasCard: false }
    const warnings = engine.configure(currentSettings(config), inTerminal)
    warnings.filter((warning) => !shown.includes(warning)).forEach(warn)
    shown = warnings
  }
  configure()
  ctx.on('loader/volatile-update', configure)
  ctx.effect(() => () => engine.close())
  return engine
}

/**
 * @param {Dsh.Context} ctx
 * @returns {import('../engine.js').Host}
 */
function hostOf(ctx) {
  const launched = (/** @type {string} */ name, /** @type {string[]} */ sources) => {
    const launch = ctx.get('launchEnvironment')
    return launch ? launch.getFrom(name, sources)?.value : process.env[name]
  }
  return {
    home: ctx.get('profileContext')?.home,
    logsToFile: true,
    // A cloned project's .env must not be able to change an endpoint or a proxy.
    variable: (name) => launched(name, ['process', 'user-env']),
    key: (name) => launched(name, ['process', 'project-env', 'user-env']),
    async credential(name) {
      const found = await ctx.get('credentials')?.resolve(name)
      // The service also returns keys from the environment. Those do not count as stored, so that
      // an error names the true origin of a key.
      return found?.value === this.key(name) ? undefined : found?.value
    },
  }
}

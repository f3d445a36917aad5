/**
 * The plugin's entry, which DSH loads.
 *
 * `apply` opens one engine (`lib/engine.js`, over the Rust addon) and mounts each capability on a
 * service of DSH. The files in `lib/host/` do that: `tools.js` registers our tools, `web.js` the
 * providers of `web_fetch` and `web_search`, `llm.js` and `events.js` the Jiuwen models,
 * `command.js` the `/jiuwen` command, `private-hosts.js` the question about a private host, and
 * `card.js` the routes for the Web UI in `lib/client/`. They only pass data between DSH's `ctx` and
 * the engine, and Rust makes the decisions.
 */
import { dataFolderIn } from './lib/engine.js'
import { mountCard } from './lib/host/card.js'
import { mountCommand } from './lib/host/command.js'
import { openEngine } from './lib/host/engine.js'
import { mountEvents } from './lib/host/events.js'
import { PersonLocale } from './lib/host/language.js'
import { mountLlm } from './lib/host/llm.js'
import { mountHostApproval } from './lib/host/private-hosts.js'
import { SummaryStore } from './lib/host/summaries.js'
import { mountTools } from './lib/host/tools.js'
import { mountWeb, mountWebFallback } from './lib/host/web.js'

export { Config } from './lib/host/settings.js'
export const name = 'dsh-uplink'

/**
 * Each capability mounts only where its service exists.
 * @param {Dsh.Context} ctx
 * @param {Dsh.Config} config
 */
export function apply(ctx, config) {
  const locale = new PersonLocale()
  const engine = openEngine(ctx, config, locale)
  const summaries = new SummaryStore(dataFolderIn(ctx.get('profileContext')?.home))
  ctx.inject(['connection'], (scope) => mountCard(scope, engine, summaries, locale))
  if (engine instanceof Error) {
    ctx.inject(['web'], (scope) => mountWebFallback(scope, engine))
    return
  }
  summaries.watchCalls(ctx)
  ctx.inject(['tools'], (scope) => mountTools(scope, engine, summaries))
  ctx.inject(['tools'], (scope) => mountHostApproval(scope, engine, config))
  ctx.inject(['web'], (scope) => mountWeb(scope, engine, summaries))
  ctx.inject(['llm'], (scope) => mountLlm(scope, engine))
  ctx.inject(['llm'], (scope) => mountEvents(scope, engine))
  ctx.inject(['commands'], (scope) => mountCommand(scope, engine, locale))
}

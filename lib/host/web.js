/** Registers the providers behind DSH's `web_fetch` and `web_search`. */
import { tryRegister, throwWebError, warn } from './errors.js'
import { rootSessionId } from './session.js'

/** @typedef {(request: object, signal?: AbortSignal) => Promise<unknown>} Handler */

/**
 * DSH hides the tool of a provider that is not ready. Ours are always ready, so that a call can
 * fail with an error that says what is wrong.
 */
const ready = async () => true

/** DSH 0.2.2 shows the title and the description of a provider in its menus. */
const FETCH_PROVIDER = {
  id: 'uplink',
  title: 'Uplink',
  description: {
    en: 'Reads pages and documents, in a browser where that helps.',
    zh: '读取网页和文档，必要时使用浏览器。',
  },
  ready,
}
const SEARCH_PROVIDER = {
  id: 'tavily',
  title: 'Uplink',
  description: {
    en: "Searches with Tavily, or with the engines on Uplink's card.",
    zh: '使用 Tavily 或 Uplink 卡片上启用的引擎搜索网页。',
  },
  ready,
}

/**
 * @param {Dsh.Context} ctx
 * @param {import('../engine.js').Engine} engine
 * @param {import('./summaries.js').SummaryStore} summaries
 */
export function mountWeb(ctx, engine, summaries) {
  const fail = (/** @type {Error} */ error) => throwWebError(summaries.takeFailure(error))
  const session = () => rootSessionId(ctx, ctx.get('agents')?.currentInitiator?.())
  register(
    ctx,
    (request, signal) =>
      engine
        .run((call) => call.provideFetch(request, session()), signal)
        .then((result) => summaries.takeSummary(result), fail),
    (request, signal) =>
      engine
        .run((call) => call.provideSearch(request), signal)
        .then((result) => summaries.takeSummary(result), fail),
  )
}

/**
 * Registers stand-ins when the addon is missing, because the bundle's patch still selects our ids.
 * @param {Dsh.Context} ctx
 * @param {Error} reason
 */
export function mountWebFallback(ctx, reason) {
  const explain = () => throwWebError(reason)
  /** @type {Handler} */
  const stockFetch = async (request, signal) => {
    const stock = await import('@deepseek-ai/dsh-web-fetch-http').catch(explain)
    return new stock.HttpFetchProvider(stock.Config({})).fetch(request, signal)
  }
  register(ctx, stockFetch, async () => explain())
}

/**
 * @param {Dsh.Context} ctx
 * @param {Handler} fetch
 * @param {Handler} search
 */
function register(ctx, fetch, search) {
  const { web } = ctx
  // These events tell `standby.js` to release our ids, and later to register them again.
  ctx.emit('uplink/providers-coming', {})
  ctx.effect(() => () => ctx.emit('uplink/providers-leaving', {}))
  // Another plugin's patch may leave a provider unnamed. DSH then fails every call if two are
  // available.
  const isNamed = (/** @type {'fetch' | 'search'} */ kind) =>
    Boolean(web.config?.[`${kind}Provider`]?.get?.() ?? web[`${kind}ProviderEnv`])
  const isWanted = (/** @type {'fetch' | 'search'} */ kind) => () =>
    isNamed(kind) || !(web[`${kind}Providers`]?.size > 1)
  tryRegister('The fetch provider "uplink"', () =>
    web.registerFetchProvider({ ...FETCH_PROVIDER, available: isWanted('fetch'), fetch }),
  )
  tryRegister('The search provider "tavily"', () =>
    web.registerSearchProvider({ ...SEARCH_PROVIDER, available: isWanted('search'), search }),
  )
  if (!isNamed('fetch') || !isNamed('search')) {
    warn(
      'A later patch replaced the row "web" and left a provider unnamed. ' +
        "In the profile's cordis.patch.yml, give that row both a fetchProvider (ours is uplink) " +
        'and a searchProvider (ours is tavily).',
    )
  }
}

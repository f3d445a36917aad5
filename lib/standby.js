/**
 * A second plugin row, `dsh-uplink/standby`, which keeps `web_fetch` and `web_search` working while
 * the main row is switched off. The bundle's patch still selects our providers then. So this row
 * registers their ids, and passes each call to the provider that DSH would use without us.
 */
import { throwWebError, warn } from './host/errors.js'
import { stockProviders } from './host/stock-providers.js'

export const name = 'dsh-uplink-standby'
export const inject = ['web']

const OUR_PROVIDERS = /** @type {const} */ ([
  { kind: 'fetch', id: 'uplink', register: 'registerFetchProvider' },
  { kind: 'search', id: 'tavily', register: 'registerSearchProvider' },
])

/** @param {Dsh.Context} ctx */
export function apply(ctx) {
  const { web } = ctx
  /** @type {(() => void)[]} */
  let disposers = []
  let isMounted = true

  /** @param {(typeof OUR_PROVIDERS)[number]} ours */
  async function stockProvider({ kind, id }) {
    const named = (await stockProviders(ctx))[`${kind}Provider`]
    const others = [...web[`${kind}Providers`].values()].filter((other) => other.id !== id)
    const provider =
      others.find((other) => other.id === named) ?? others.find((other) => other.available())
    const message = `dsh-uplink is switched off, and no other provider serves web_${kind}.`
    return provider ?? throwWebError({ message, code: 'WEB_PROVIDER_UNAVAILABLE' })
  }

  async function standIn() {
    // Another plugin that is still loading may want one of the ids.
    await ctx.get('loader')?.await()
    if (!isMounted) return
    for (const ours of OUR_PROVIDERS.filter(
      ({ kind, id }) => web[`${kind}Providers`]?.has(id) === false,
    )) {
      const { kind, id, register } = ours
      /** @type {(request: object, signal?: AbortSignal) => Promise<unknown>} */
      const pass = async (request, signal) => (await stockProvider(ours))[kind](request, signal)
      // When no provider is selected, DSH fails if several are available, so this one is available
      // only when it is selected.
      const available = () => web.config?.[`${kind}Provider`]?.get?.() === id
      disposers.push(web[register]({ id, available, [kind]: pass }))
    }
  }

  const report = (/** @type {Error} */ { message }) =>
    isMounted && warn(`DSH's own web providers could not stand in: ${message}`)
  const standInSoon = () => void setTimeout(() => standIn().catch(report))
  ctx.on('uplink/providers-leaving', standInSoon)
  ctx.on('uplink/providers-coming', () => {
    for (const dispose of disposers) dispose()
    disposers = []
  })
  ctx.effect(() => () => (isMounted = false))
  standInSoon()
}

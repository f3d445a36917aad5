/** The providers that `web_search` and `web_fetch` would have without this plugin. */

/** @typedef {{ searchProvider?: string, fetchProvider?: string }} Providers */

/** Those of DSH 0.2.1, for a host whose layers cannot be read. @type {Providers} */
const KNOWN = { searchProvider: 'deepseek-official', fetchProvider: 'http' }

/**
 * From the other bundles of the profile. One that is absent is left to DSH's own choice.
 * @param {Dsh.Context} ctx
 * @returns {Promise<Providers>}
 */
export async function stockProviders(ctx) {
  const boot = await import('@deepseek-ai/dsh-app-boot').catch(() => undefined)
  const profile = ctx.get('profileContext')
  if (!boot?.loadProfileDirectory || !profile) return KNOWN
  const { layers } = boot.loadProfileDirectory('dsh', profile.dir, profile.installAnchor, {
    userLayer: false,
  })
  const others = layers.filter(({ packageName }) => packageName !== 'dsh-uplink')
  const rows = boot.composeEntries(others.map(({ patches }) => patches))
  const { searchProvider, fetchProvider } = rows.find(({ id }) => id === 'web')?.config ?? KNOWN
  return { searchProvider, fetchProvider }
}

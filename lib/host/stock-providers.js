/** Finds the providers that `web_search` and `web_fetch` would have without this plugin. */

/** @typedef {{ searchProvider?: string, fetchProvider?: string }} Providers */

/**
 * The default providers of DSH 0.2.1, for a host whose layers of settings cannot be read.
 * @type {Providers}
 */
const DEFAULT_PROVIDERS = { searchProvider: 'deepseek-official', fetchProvider: 'http' }

/**
 * Reads the providers that the profile's other bundles select. If they select none for a tool, its
 * field is absent and DSH chooses by itself.
 * @param {Dsh.Context} ctx
 * @returns {Promise<Providers>}
 */
export async function stockProviders(ctx) {
  const boot = await import('@deepseek-ai/dsh-app-boot').catch(() => undefined)
  const profile = ctx.get('profileContext')
  if (!boot?.loadProfileDirectory || !profile) return DEFAULT_PROVIDERS
  const { layers } = boot.loadProfileDirectory('dsh', profile.dir, profile.installAnchor, {
    userLayer: false,
  })
  const others = layers.filter(({ packageName }) => packageName !== 'dsh-uplink')
  const rows = boot.composeEntries(others.map(({ patches }) => patches))
  const { searchProvider, fetchProvider } =
    rows.find(({ id }) => id === 'web')?.config ?? DEFAULT_PROVIDERS
  return { searchProvider, fetchProvider }
}

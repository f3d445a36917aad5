/** `dsh-uplink sites`, which lists the kept indexes and forgets them. */
import { fill, terminalCatalogue } from '../catalogue.js'
import { describeSite } from '../sites.js'
import { usageError } from './flags.js'
import { withProfile } from './profile.js'

/** @param {string[]} args The words after `sites`. */
export async function sites(args) {
  const catalogue = terminalCatalogue()
  const words = catalogue.sites
  if (args.length === 0) {
    const kept = await withProfile(undefined, (engine) => engine.run((call) => call.sites()))
    const lines = kept.map((site) =>
      [site.url, describeSite(site, catalogue)].filter(Boolean).join('\n  '),
    )
    return { result: { sites: kept }, plain: lines.join('\n') || words.none }
  }
  const [action, url, ...rest] = args
  if (action.toLowerCase() !== 'forget' || rest.length > 0) throw usageError('sitesUsage')
  const forgotten = await withProfile(undefined, (engine) =>
    engine.run((call) => call.forgetSites(url)),
  )
  const lines = forgotten.map((site) =>
    site.url ? fill(words.forgotten, { url: site.url }) : words.forgottenUnreadable,
  )
  if (!forgotten.some((site) => site.url)) lines.push(url ? words.noneForgotten : words.none)
  return { result: { forgotten }, plain: lines.join('\n') }
}

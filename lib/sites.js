/** Describes the kept indexes of sites, for the card and for the command. */
import { fill } from './catalogue.js'

/**
 * @param {import('./native/binding.js').IndexedSite} site
 * @param {Card.Catalogue} words
 */
export function describeSite(site, { sites: words, language }) {
  const size = `${Math.max(site.bytes / 2 ** 20, 0.1).toFixed(1)} MiB`
  if (!site.url) return fill(words.unreadable, { size })
  const time = new Date(site.crawledAt).toLocaleString(language, {
    dateStyle: 'medium',
    timeStyle: 'short',
  })
  return fill(words[site.complete ? 'whole' : 'part'], { ...site, size, time })
}

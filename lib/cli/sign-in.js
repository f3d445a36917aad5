/** `dsh-uplink login` and `dsh-uplink logout`. */
import { DEFAULT_PROFILE, hasDefaultProfile, withProfile } from './profile.js'
import { fill, terminalCatalogue } from '../catalogue.js'

/**
 * @param {string} url
 * @param {string} [profile] The profile whose settings name the browser and may already list the
 *   host.
 */
export async function login(url, profile = hasDefaultProfile() ? DEFAULT_PROFILE : undefined) {
  const words = terminalCatalogue().signIn
  // Ctrl+C cancels the call, so that the browser is closed and its temporary profile is removed.
  const interrupted = new AbortController()
  process.once('SIGINT', () => interrupted.abort())
  console.error(words.waiting)
  const result = await withProfile(profile, (engine) =>
    engine.run((call) => call.login(url), interrupted.signal),
  )
  const lines = [fill(words.saved, { host: result.host })]
  lines.push(
    result.unlisted.length > 0
      ? fill(words.unlisted, { hosts: result.unlisted.join(', ') })
      : words.listed,
  )
  if (result.isBlocked) lines.push(fill(words.blocked, { host: result.host }))
  return { result, plain: lines.join('\n') }
}

/** @param {string} [host] Without a host, every sign-in is forgotten. */
export async function logout(host) {
  const words = terminalCatalogue().signIn
  const result = await withProfile(undefined, (engine) => engine.run((call) => call.logout(host)))
  const lines = [
    result.forgotten.length > 0
      ? fill(words.forgotten, { hosts: result.forgotten.join(', ') })
      : words.noneForgotten,
  ]
  if (result.remaining.length > 0)
    lines.push(fill(words.remaining, { hosts: result.remaining.join(', ') }))
  return { result, plain: lines.join('\n') }
}

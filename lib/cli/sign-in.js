/** `dsh-uplink login` and `dsh-uplink logout`. */
import { DEFAULT_PROFILE, hasDefaultProfile, inProfile } from './profile.js'
import { fill, terminalWords } from '../words.js'

/**
 * @param {string} url
 * @param {string} [profile] Whose settings name the browser, and may list the host already.
 */
export async function login(url, profile = hasDefaultProfile() ? DEFAULT_PROFILE : undefined) {
  const words = terminalWords().signIn
  // Ctrl+C must close the browser and remove its profile.
  const interrupted = new AbortController()
  process.once('SIGINT', () => interrupted.abort())
  console.error(words.waiting)
  const result = await inProfile(profile, (engine) =>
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

/** @param {string} [host] With none, every sign-in is forgotten. */
export async function logout(host) {
  const words = terminalWords().signIn
  const result = await inProfile(undefined, (engine) => engine.run((call) => call.logout(host)))
  const lines = [
    result.forgotten.length > 0
      ? fill(words.forgotten, { hosts: result.forgotten.join(', ') })
      : words.noneForgotten,
  ]
  if (result.remaining.length > 0)
    lines.push(fill(words.remaining, { hosts: result.remaining.join(', ') }))
  return { result, plain: lines.join('\n') }
}

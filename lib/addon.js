/**
 * Loads the native addon. If that fails, `addon()` throws our own explanation, because the
 * generated loader would blame a bug in npm.
 */

const loaded = await import('./native/binding.js').catch((/** @type {Error} */ error) => error)

/** @returns {typeof import('./native/binding.js')} */
export function addon() {
  if (!(loaded instanceof Error)) return loaded
  const message =
    `dsh-uplink has no working binary for ${process.platform}-${process.arch}. Install it again with optional ` +
    'dependencies allowed, or build a tarball: with Rust and a C compiler, run `npm install && npm pack` in its source.'
  throw Object.assign(new Error(message, { cause: loaded }), { code: 'UPLINK_ADDON_MISSING' })
}

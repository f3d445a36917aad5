/** Rust's standard library for a system that this machine is not. */
import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { cache, once, run } from './run.js'

export const rustVersion = () =>
  spawnSync('rustc', ['--version'], { encoding: 'utf8' }).stdout.split(' ')[1]

export const hasLibrary = (/** @type {string} */ target) =>
  existsSync(
    spawnSync('rustc', ['--print', 'target-libdir', '--target', target], {
      encoding: 'utf8',
    }).stdout.trim(),
  )

/**
 * For a target whose standard library is not installed, Cargo can build it from the source. That
 * must be of the compiler's own version, and conda-forge has the source of each.
 */
export function standardSource() {
  const prefix = join(cache, 'rust-src', 'env')
  once(dirname(prefix), rustVersion(), "Installing the source of Rust's library", () => {
    if (spawnSync('micromamba', ['--version']).error)
      throw new Error('Add the target with `rustup target add` first, or install micromamba.')
    const source = `rust-src=${rustVersion()}`
    run('micromamba', ['create', '-qy', '-p', prefix, '-c', 'conda-forge', '--no-deps', source])
  })
  const library = join(prefix, 'lib/rustlib/src/rust/library')
  return {
    library,
    flags: ['-Zbuild-std'],
    env: { RUSTC_BOOTSTRAP: '1', __CARGO_TESTS_ONLY_SRC_ROOT: library },
  }
}

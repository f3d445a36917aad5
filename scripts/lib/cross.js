/** The tools that build for another system, or for an older glibc than this machine's. */
import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { cache, once, run } from './run.js'
import { pythonPackages } from './setup.js'

/** The newest for which conda-forge has the standard library of both processors. */
const CONDA_RUST = '1.94.0'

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
  const [, version] = spawnSync('rustc', ['--version'], { encoding: 'utf8' }).stdout.split(' ')
  const prefix = join(cache, 'rust-src', 'env')
  once(dirname(prefix), version, "Installing the source of Rust's library", () => {
    if (spawnSync('micromamba', ['--version']).error)
      throw new Error('Add the target with `rustup target add` first, or install micromamba.')
    const source = `rust-src=${version}`
    run('micromamba', ['create', '-qy', '-p', prefix, '-c', 'conda-forge', '--no-deps', source])
  })
  const library = join(prefix, 'lib/rustlib/src/rust/library')
  return {
    library,
    flags: ['-Zbuild-std'],
    env: { RUSTC_BOOTSTRAP: '1', __CARGO_TESTS_ONLY_SRC_ROOT: library },
  }
}

/**
 * @param {string[]} targets
 * @returns {NodeJS.ProcessEnv} An environment with `cargo-zigbuild`, and a Rust that knows these
 *   targets.
 */
export function crossEnvironment(targets) {
  const folders = [
    dirname(pythonPackages('zig', ['ziglang==0.17.1', 'cargo-zigbuild==0.24.1'])('cargo-zigbuild')),
  ]
  const missing = targets.filter((target) => !hasLibrary(target))
  if (missing.length > 0) {
    if (spawnSync('micromamba', ['--version']).error)
      throw new Error(
        `Run \`rustup target add ${missing.join(' ')}\` first, or install micromamba.`,
      )
    const folder = join(cache, 'rust')
    const packages = [
      'rust',
      'rust-std-x86_64-unknown-linux-gnu',
      'rust-std-aarch64-unknown-linux-gnu',
    ].map((name) => `${name}=${CONDA_RUST}`)
    once(folder, CONDA_RUST, 'Installing Rust for both processors', () =>
      run('micromamba', [
        'create',
        '-qy',
        '-p',
        join(folder, 'env'),
        '-c',
        'conda-forge',
        '--no-deps',
        ...packages,
      ]),
    )
    folders.push(join(folder, 'env', 'bin'))
  }
  return { ...process.env, PATH: [...folders, process.env.PATH].join(delimiter) }
}

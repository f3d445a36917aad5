/** Compiles the binaries that are published, with a pinned compiler. */
import { spawnSync } from 'node:child_process'
import { copyFileSync, mkdirSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { hasLibrary, rustVersion, standardSource } from './cross.js'
import { addonName, readerName } from './packages.js'
import { announce, cargoFolder, root, run, stripSetting } from './run.js'
import { pythonPackages } from './setup.js'

/** The workflow's test job names the same version, in its container's image. */
export const RUST = '1.95.0'
const ZIG = ['ziglang==0.17.1', 'cargo-zigbuild==0.24.1']
/** DSH itself needs 2.28. */
const GLIBC = '2.17'
/** The addon's own code mostly waits for I/O. Compiled for speed, it would pass the size limit. */
const OWN_CODE_FOR_SIZE = '-Cllvm-args=--force-attribute=optsize'

/**
 * Selects the pinned compiler, and has rustup install it if the default one is another.
 * @param {string} target
 * @returns {{ flags: string[], env: NodeJS.ProcessEnv }} What Cargo needs for this target.
 */
function toolchain(target) {
  if (rustVersion() === RUST) return hasLibrary(target) ? { flags: [], env: {} } : standardSource()
  run('rustup', ['toolchain', 'install', RUST, '--profile=minimal', `--target=${target}`])
  return { flags: [], env: { RUSTUP_TOOLCHAIN: RUST } }
}

/**
 * Static linking is musl's default, which allows no library. On Windows it spares users the Visual
 * C++ runtime.
 * @param {string} target
 */
function linking(target) {
  if (target.endsWith('musl')) return '-Ctarget-feature=-crt-static'
  return target.endsWith('msvc') ? '-Ctarget-feature=+crt-static' : ''
}

/** Zig links for any Linux, and against an older glibc than this machine's. */
const pathWithZig = () =>
  [dirname(pythonPackages('zig', ZIG)('cargo-zigbuild')), process.env.PATH].join(delimiter)

/** @param {string} file */
function checkGlibc(file) {
  const { stdout } = spawnSync('readelf', ['--version-info', file], { encoding: 'utf8' })
  const needed = [...(stdout ?? '').matchAll(/GLIBC_2\.(\d+)/g)].map(([, minor]) => Number(minor))
  if (needed.length === 0)
    throw new Error(`readelf, of binutils, found no glibc version in ${file}.`)
  if (Math.max(...needed) > Number(GLIBC.slice(2)))
    throw new Error(`${file} needs glibc 2.${Math.max(...needed)}.`)
}

/**
 * @param {string} target
 * @returns {string} The folder that holds its addon and its document reader.
 */
export function buildRelease(target) {
  announce(`Building the release for ${target}`)
  const isLinux = target.includes('linux')
  const hasGlibc = target.endsWith('linux-gnu')
  const { flags, env } = toolchain(target)
  const named = hasGlibc ? `${target}.${GLIBC}` : target
  const compile = (/** @type {string[]} */ ...args) =>
    run(
      isLinux ? 'cargo-zigbuild' : 'cargo',
      ['rustc', '--locked', '--profile=dist', `--target=${named}`, ...flags, ...args],
      {
        env: {
          ...process.env,
          ...env,
          ...stripSetting(),
          ...(isLinux && { PATH: pathWithZig() }),
          RUSTFLAGS: linking(target),
        },
      },
    )
  // Cargo skips link-time optimisation for a library that is an rlib too.
  compile('--package', 'dsh-uplink', '--lib', '--crate-type', 'cdylib', '--', OWN_CODE_FOR_SIZE)
  compile('--package', 'dsh-uplink-reader')

  const built = join(cargoFolder(), target, 'dist')
  const folder = join(root, 'dist', target)
  const library = target.includes('windows')
    ? 'dsh_uplink.dll'
    : `libdsh_uplink.${target.includes('apple') ? 'dylib' : 'so'}`
  mkdirSync(folder, { recursive: true })
  for (const [from, to] of [
    [library, addonName(target)],
    [readerName(target), readerName(target)],
  ]) {
    copyFileSync(join(built, from), join(folder, to))
    if (hasGlibc) checkGlibc(join(folder, to))
  }
  return folder
}

/**
 * `npm run dist [-- target ...]`: the tarballs to publish, in dist/. The default is Linux x64 and
 * arm64.
 */
import { spawnSync } from 'node:child_process'
import { copyFileSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { crossEnvironment } from './lib/cross.js'
import { addonName, packMain, packPlatform, readerName } from './lib/packages.js'
import { announce, cargoFolder, root, run } from './lib/run.js'

/** DSH itself needs 2.28. */
const GLIBC = '2.17'

const asked = process.argv.slice(2)
const targets = asked.length > 0 ? asked : ['x86_64-unknown-linux-gnu', 'aarch64-unknown-linux-gnu']
const linux = targets.filter((target) => target.includes('linux'))
const env = linux.length > 0 ? crossEnvironment(linux) : process.env
const dist = join(root, 'dist')

/**
 * Static linking is musl's default, which allows no library. On Windows it spares users the Visual
 * C++ runtime.
 */
const linking = (/** @type {string} */ target) =>
  target.endsWith('musl')
    ? '-Ctarget-feature=-crt-static'
    : target.endsWith('msvc')
      ? '-Ctarget-feature=+crt-static'
      : ''

/** @param {string} target */
function build(target) {
  const cargo = linux.includes(target) ? 'cargo-zigbuild' : 'cargo'
  const named = target.endsWith('linux-gnu') ? `${target}.${GLIBC}` : target
  const compile = (/** @type {string[]} */ ...args) =>
    run(cargo, ['rustc', '--locked', '--profile', 'dist', '--target', named, ...args], {
      env: { ...env, RUSTFLAGS: linking(target) },
    })
  // Cargo skips link-time optimisation for a library that is an rlib too.
  compile('--package', 'dsh-uplink', '--lib', '--crate-type', 'cdylib')
  compile('--package', 'dsh-uplink-reader')
  const built = join(cargoFolder(), target, 'dist')
  const folder = join(dist, target)
  const library = target.includes('windows')
    ? 'dsh_uplink.dll'
    : `libdsh_uplink.${target.includes('apple') ? 'dylib' : 'so'}`
  mkdirSync(folder, { recursive: true })
  copyFileSync(join(built, library), join(folder, addonName(target)))
  copyFileSync(join(built, readerName(target)), join(folder, readerName(target)))
  return folder
}

/** @param {string} file */
function checkGlibc(file) {
  const { stdout } = spawnSync('readelf', ['--version-info', file], { encoding: 'utf8' })
  const needed = [...(stdout ?? '').matchAll(/GLIBC_2\.(\d+)/g)].map(([, minor]) => Number(minor))
  if (needed.length === 0)
    throw new Error(`readelf, of binutils, found no glibc version in ${file}.`)
  if (Math.max(...needed) > Number(GLIBC.slice(2)))
    throw new Error(`${file} needs glibc 2.${Math.max(...needed)}.`)
}

for (const target of targets) {
  announce(`Building for ${target}`)
  const folder = build(target)
  if (target.endsWith('linux-gnu'))
    for (const name of [addonName(target), readerName(target)]) checkGlibc(join(folder, name))
  packPlatform(target, folder, dist)
}
packMain(dist)

/**
 * Packs what is published: one package for each platform, and the main one, which lists them as
 * optional.
 */
import {
  chmodSync,
  copyFileSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { parseTriple } from '@napi-rs/cli'
import { notices } from './notices.js'
import { root, run } from './run.js'

/** npm takes provenance only for a package that names the repository whose workflow built it. */
function origin() {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: name } = process.env
  if (!server || !name) return {}
  const url = `${server}/${name}`
  return {
    repository: { type: 'git', url: `git+${url}.git` },
    homepage: `${url}#readme`,
    bugs: `${url}/issues`,
  }
}

const manifest = { ...JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')), ...origin() }
/** @type {string} */
export const VERSION = manifest.version
/** @type {string[]} */
export const TARGETS = manifest.napi.targets
/** The names have a scope, because npm often refuses unscoped ones of this form as spam. */
const packageName = (/** @type {string} */ target) =>
  `${manifest.napi.packageName}-${parseTriple(target).platformArchABI}`

export const addonName = (/** @type {string} */ target) =>
  `${manifest.name}.${parseTriple(target).platformArchABI}.node`
export const readerName = (/** @type {string} */ target) =>
  `dsh-uplink-reader${target.includes('windows') ? '.exe' : ''}`

/**
 * @param {{ name: string } & Record<string, unknown>} description
 * @param {string} destination
 * @param {(folder: string) => void} fill
 * @returns {{ filename: string, unpackedSize: number }} npm's report on the tarball.
 */
function pack(description, destination, fill) {
  const folder = mkdtempSync(join(tmpdir(), 'uplink-pack-'))
  mkdirSync(destination, { recursive: true })
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify(description, null, 2)}\n`)
  copyFileSync(join(root, 'LICENSE'), join(folder, 'LICENSE'))
  fill(folder)
  const report = run('npm', ['pack', folder, '--json', '--pack-destination', destination], {
    stdio: ['ignore', 'pipe', 2],
  })
  rmSync(folder, { recursive: true })
  return JSON.parse(report)[0]
}

/**
 * @param {string} target
 * @param {string} binaries The folder that holds its addon and its document reader.
 * @param {string} destination
 */
export function packPlatform(target, binaries, destination) {
  const { platform, arch, abi } = parseTriple(target)
  const { version, license, repository } = manifest
  const libc = platform === 'linux' ? [abi === 'musl' ? 'musl' : 'glibc'] : undefined
  const description = `The binaries of ${manifest.name} for ${target}`
  return pack(
    {
      name: packageName(target),
      version,
      description,
      license,
      repository,
      main: addonName(target),
      os: [platform],
      cpu: [arch],
      libc,
    },
    destination,
    (folder) => {
      for (const name of [addonName(target), readerName(target)])
        copyFileSync(join(binaries, name), join(folder, name))
      chmodSync(join(folder, readerName(target)), 0o755)
      writeFileSync(join(folder, 'NOTICES.txt'), notices(target))
    },
  )
}

/** @param {string} destination */
export function packMain(destination) {
  const { scripts: _scripts, devDependencies: _tools, ...published } = manifest
  const optionalDependencies = Object.fromEntries(
    TARGETS.map((target) => [packageName(target), manifest.version]),
  )
  const filter = (/** @type {string} */ path) => !/\.node$|^dsh-uplink-reader/.test(basename(path))
  return pack({ ...published, optionalDependencies }, destination, (folder) => {
    for (const name of ['README.md', ...manifest.files])
      cpSync(join(root, name), join(folder, name), { recursive: true, filter })
  })
}

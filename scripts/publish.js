/**
 * `node scripts/publish.js VERSION FOLDER`: publishes the tarballs of `npm run dist`. It skips what
 * the registry already has, so a release that stopped halfway can be run again.
 *
 * It imports no package, because no code of others should run in the job that may publish.
 */
import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { basename, resolve } from 'node:path'
import { announce, run } from './lib/run.js'

const NAME = 'dsh-uplink'

const [tag, folder] = process.argv.slice(2)
if (!folder) throw new Error('Usage: node scripts/publish.js VERSION FOLDER')
const version = tag.replace(/^v/, '')

/** @param {string} name */
const tarballOf = (name) =>
  resolve(folder, `${name.replace('@', '').replace('/', '-')}-${version}.tgz`)

/** @param {string[]} names */
function requireTarballs(names) {
  const missing = names.map(tarballOf).filter((path) => !existsSync(path))
  if (missing.length > 0)
    throw new Error(`Nothing was published, because these are missing:\n${missing.join('\n')}`)
}

/** @param {string} name */
function isPublished(name) {
  const { status, stdout, stderr } = spawnSync(
    'npm',
    ['view', `${name}@${version}`, 'version', '--json', '--prefer-online'],
    { encoding: 'utf8', shell: process.platform === 'win32' },
  )
  if (status === 0) return stdout.includes(version)
  if (stdout.includes('"E404"')) return false
  throw new Error(`The registry did not say whether it has ${name}@${version}.\n${stderr}`)
}

requireTarballs([NAME])
const manifest = execFileSync('tar', ['-xzOf', basename(tarballOf(NAME)), 'package/package.json'], {
  cwd: folder,
  encoding: 'utf8',
})
const platforms = Object.keys(JSON.parse(manifest).optionalDependencies)
requireTarballs(platforms)

// A prerelease must not become what `npm install` takes.
const channel = version.includes('-') ? 'next' : 'latest'
// The main package goes last, so that nobody can install it before its binaries exist.
for (const name of [...platforms, NAME]) {
  if (isPublished(name)) {
    announce(`Skipping ${name}@${version}, which is already published`)
    continue
  }
  announce(`Publishing ${name}@${version}`)
  // At a terminal, npm may ask for a second factor.
  run('npm', ['publish', tarballOf(name), '--access=public', `--tag=${channel}`], {
    stdio: 'inherit',
  })
}

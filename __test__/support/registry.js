/** An npm registry on loopback. */
import { spawn } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import {
  addonName,
  packMain,
  packPlatform,
  readerName,
  TARGETS,
  VERSION,
} from '../../scripts/lib/packages.js'
import { cache, root, rustTarget } from '../../scripts/lib/run.js'
import { nodePackages } from '../../scripts/lib/setup.js'
import { exec, tempFolder, until } from './index.js'
import { freePort } from './servers.js'

/** It has no upstream. Resolves to the variables that point npm and pnpm at it. */
export async function startRegistry(t) {
  nodePackages('verdaccio', ['verdaccio@6.1.6'])
  const folder = tempFolder()
  const listen = `127.0.0.1:${await freePort()}`
  const config = {
    storage: folder,
    max_body_size: '500mb',
    web: { enable: false },
    packages: { '**': { access: '$all', publish: '$all' } },
  }
  writeFileSync(join(folder, 'config.yaml'), JSON.stringify(config))
  const child = spawn(
    process.execPath,
    [
      join(cache, 'verdaccio/node_modules/.bin/verdaccio'),
      '--config',
      join(folder, 'config.yaml'),
      '--listen',
      listen,
    ],
    { stdio: 'ignore' },
  )
  t.after(() => child.kill())
  const url = `http://${listen}/`
  await until(() => fetch(`${url}-/ping`).catch(() => false), 'the registry to start')
  writeFileSync(
    join(folder, 'npmrc'),
    `registry=${url}\n//${listen}/:_authToken=none\nignore-scripts=true\naudit=false\nupdate-notifier=false\ncache=${folder}/cache\n`,
  )
  const others = Object.keys(process.env)
    .filter((name) => /^npm_config_/i.test(name))
    .map((name) => [name, undefined])
  return {
    ...Object.fromEntries(others),
    npm_config_userconfig: join(folder, 'npmrc'),
    npm_config_registry: url,
  }
}

/**
 * Packs a whole release into a new folder. This machine's package gets `binaries`, and the others
 * get empty files, which fail any test that loads them.
 */
export function packRelease(binaries) {
  const [folder, empty] = [tempFolder(), tempFolder()]
  for (const target of TARGETS) {
    for (const name of [addonName(target), readerName(target)]) writeFileSync(join(empty, name), '')
    packPlatform(target, target === rustTarget() ? binaries : empty, folder)
  }
  packMain(folder)
  return folder
}

/** Runs the workflow's own step. */
export const publish = (env, folder, tag = `v${VERSION}`) =>
  exec('node', [join(root, 'scripts/publish.js'), tag, folder], { env, cwd: tempFolder() })

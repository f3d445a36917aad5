/** An npm registry on loopback. */
import { spawn } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { cache } from '../../scripts/lib/run.js'
import { nodePackages } from '../../scripts/lib/setup.js'
import { succeed } from './dsh.js'
import { tempFolder, until } from './index.js'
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

export async function publish(env, tarballs) {
  for (const tarball of tarballs)
    await succeed('npm', ['publish', tarball, '--registry', env.npm_config_registry], {
      env,
      cwd: tempFolder(),
    })
}

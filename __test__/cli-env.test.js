import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { tempFolder } from './support/index.js'
import { cli } from './support/sign-in.js'
import { freePort, serve, startSocks } from './support/servers.js'

test("a command uses the proxy in the .env of DSH's home, unless the terminal has one", async (t) => {
  const [site, socks] = await Promise.all([serve(t, { '/': '<p>Through' }), startSocks(t)])
  const DSH_HOME = tempFolder()
  const proxy = (port) => `socks5://me:p%40ss@127.0.0.1:${port}`
  writeFileSync(join(DSH_HOME, '.env'), `ALL_PROXY=${proxy(socks.port)}\n`)
  const fetch = (env) => cli(['fetch', `http://site.example:${site.port}`], { DSH_HOME, ...env })
  assert.equal((await fetch()).stdout, 'Through\n')
  assert.equal((await fetch({ ALL_PROXY: proxy(await freePort()) })).code, 1)
})

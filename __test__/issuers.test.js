/** A server that leaves out its intermediate certificates, and says where they are. */
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { X509Certificate } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { installOpenssl } from '../scripts/lib/setup.js'
import { openLocal, setEnv, tempFolder } from './support/index.js'
import { redirect, serve } from './support/servers.js'

const folder = tempFolder()
const openssl = (...args) => execFileSync(installOpenssl(), args, { cwd: folder, stdio: 'pipe' })

/** `issuerUrl` is where the certificate says that its issuer is. */
function issue(name, { issuer, issuerUrl, isLeaf = false } = {}) {
  const extensions = [
    `basicConstraints=critical,CA:${isLeaf ? 'FALSE' : 'TRUE'}`,
    isLeaf && 'subjectAltName=IP:127.0.0.1',
    issuerUrl && `authorityInfoAccess=caIssuers;URI:${issuerUrl}`,
  ]
  openssl(
    ...`req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=${name}`.split(
      ' ',
    ),
    ...`-keyout ${name}.key -out ${name}.pem`.split(' '),
    ...(issuer ? ['-CA', `${issuer}.pem`, '-CAkey', `${issuer}.key`] : []),
    ...extensions.filter(Boolean).flatMap((line) => ['-addext', line]),
  )
  const [key, cert] = ['key', 'pem'].map((ending) =>
    readFileSync(join(folder, `${name}.${ending}`)),
  )
  return { key, cert, der: new X509Certificate(cert).raw }
}

test('a missing intermediate certificate', async (t) => {
  const files = {}
  const store = await serve(t, files)
  issue('root')
  setEnv(t, { NODE_EXTRA_CA_CERTS: join(folder, 'root.pem') })
  const upper = issue('upper', { issuer: 'root' })
  const lower = issue('lower', { issuer: 'upper', issuerUrl: `${store.url}/upper.p7c` })
  Object.assign(files, {
    '/upper.cer': { body: upper.der },
    '/upper.p7c': {
      body: openssl('crl2pkcs7', '-nocrl', '-certfile', 'upper.pem', '-outform', 'DER'),
    },
    '/lower': redirect('/lower.pem'),
    '/lower.pem': { body: lower.cert },
    '/stranger.cer': { body: issue('stranger').der },
  })
  const start = (issuer, path) => {
    const { key, cert } = issue('leaf', { issuer, issuerUrl: store.url + path, isLeaf: true })
    return serve(t, { '/': '<p>Reached' }, { key, cert })
  }
  const UNTRUSTED = { code: 'WEB_FETCH_TLS_FAILED', message: /no trusted authority/ }

  await t.test('is downloaded once, in any format, and so is its own issuer', async (t) => {
    for (const [issuer, path, downloads] of [
      ['upper', '/upper.cer', 1],
      ['lower', '/lower', 3],
    ]) {
      const uplink = openLocal(t)
      const before = store.requests.length
      for (const { url } of [await start(issuer, path), await start(issuer, path)])
        assert.equal((await uplink.fetch({ url })).markdown, 'Reached')
      assert.equal(store.requests.length - before, downloads)
    }
  })

  await t.test('is never trusted as an authority', async (t) => {
    const site = await start('stranger', '/stranger.cer')
    await assert.rejects(openLocal(t).fetch({ url: site.url }), UNTRUSTED)
    assert.deepEqual([store.requests.at(-1).url, site.requests.length], ['/stranger.cer', 0])
  })

  await t.test('is not asked for where the address guard forbids it', async (t) => {
    const site = await start('upper', '/upper.cer')
    const before = store.requests.length
    const uplink = openLocal(t, { allowHosts: [`127.0.0.1:${site.port}`] })
    await assert.rejects(uplink.fetch({ url: site.url }), UNTRUSTED)
    assert.equal(store.requests.length, before)
  })
})

/** Servers that are unusual in their TLS, their compression or their headers. */
import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import net from 'node:net'
import { join } from 'node:path'
import tls from 'node:tls'
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib'
import { createCA, createCert } from 'mkcert'
import { installOpenssl } from '../../scripts/lib/setup.js'
import { tempFolder } from './index.js'
import { listen } from './servers.js'

export const WORDS = 'The tide turns at 4:21. 潮水转向。'
const PAGE = Buffer.from(`<p>${WORDS}`)
const SAN = 'subjectAltName=IP:127.0.0.1,DNS:localhost'

export function selfSigned(extensions, { name = 'Self', key = ['rsa:2048'] } = {}) {
  const [keyFile, certFile] = ['key', 'cert'].map((file) => join(tempFolder(), file))
  const flags = [
    '-x509',
    '-nodes',
    '-days',
    '2',
    '-subj',
    `/CN=${name}`,
    '-newkey',
    ...key,
    '-keyout',
    keyFile,
    '-out',
    certFile,
  ]
  execFileSync(
    installOpenssl(),
    ['req', ...flags, ...extensions.flatMap((line) => ['-addext', line])],
    { stdio: 'pipe' },
  )
  return { key: readFileSync(keyFile, 'utf8'), cert: readFileSync(certFile, 'utf8') }
}

const answer = (headers, body = PAGE, type = 'text/html; charset=utf-8') =>
  Buffer.concat([
    Buffer.from(`HTTP/1.1 200 OK\r\nContent-Type: ${type}\r\nConnection: close\r\n${headers}\r\n`),
    body,
  ])
const sized = (headers, body = PAGE, type) =>
  answer(`Content-Length: ${body.length}\r\n${headers}`, body, type)
const coded = (coding, body) => ({ reply: sized(`Content-Encoding: ${coding}\r\n`, body) })

/**
 * @returns `rows`, each with the `url` of a page that says `WORDS`. Node's `fetch` and we read it,
 *   unless `refusal` says why neither does, or it `isBeyondNode` in some builds. `caFile` is for
 *   `NODE_EXTRA_CA_CERTS`.
 */
export async function startOddServers(t) {
  const ca = await createCA({
    organization: 'Odd CA',
    countryCode: 'CN',
    state: 'T',
    locality: 'T',
    validity: 2,
  })
  const issue = (domains, validity = 2) => createCert({ ca, domains, validity })
  const issued = await issue(['127.0.0.1'])
  const own = {
    authority: selfSigned([SAN, 'basicConstraints=critical,CA:TRUE'], { name: 'Own authority' }),
    leaf: selfSigned([SAN, 'basicConstraints=critical,CA:FALSE'], { name: 'Own leaf' }),
    nameOnly: selfSigned([], { name: 'localhost' }),
    curve: selfSigned([SAN], {
      name: 'Own curve',
      key: ['ec', '-pkeyopt', 'ec_paramgen_curve:P-521'],
    }),
  }
  const dhparam = execFileSync(installOpenssl(), [
    'genpkey',
    '-genparam',
    '-algorithm',
    'DH',
    '-pkeyopt',
    'group:ffdhe2048',
  ])
  const only = (ciphers) => ({ ...issued, maxVersion: 'TLSv1.2', ciphers })
  const table = {
    'an extra authority': { secure: issued },
    'a self-signed certificate': { secure: own.authority },
    'a self-signed certificate that is no authority': { secure: own.leaf },
    'a certificate with only a common name': { secure: own.nameOnly, host: 'localhost' },
    'a P-521 key': { secure: own.curve },
    'TLS 1.3 alone': { secure: { ...issued, minVersion: 'TLSv1.3' } },
    'only CBC with SHA-256': { secure: only('ECDHE-RSA-AES128-SHA256') },
    'only CBC with SHA-1': { secure: only('ECDHE-RSA-AES256-SHA') },
    'only RSA key exchange': { secure: only('AES128-SHA') },
    'only finite-field key exchange': {
      secure: { ...only('DHE-RSA-AES128-GCM-SHA256'), dhparam },
      isBeyondNode: true,
    },
    'no close_notify after a body with no length': {
      secure: issued,
      reply: answer(''),
      isAbrupt: true,
    },
    'no close_notify, and only CBC': {
      secure: only('ECDHE-RSA-AES128-SHA256'),
      reply: answer(''),
      isAbrupt: true,
    },
    'no close_notify after gzip with no length': {
      secure: issued,
      reply: answer('Content-Encoding: gzip\r\n', gzipSync(PAGE)),
      isAbrupt: true,
    },
    'a body shorter than its length': {
      secure: issued,
      reply: answer('Content-Length: 999\r\nConnection: keep-alive\r\n'),
      isAbrupt: true,
      refusal: /transfer failed/,
    },
    'an untrusted certificate': {
      secure: selfSigned([SAN]),
      refusal: /no trusted authority.*NODE_EXTRA_CA_CERTS/,
    },
    'an untrusted certificate, and only CBC': {
      secure: { ...only('AES128-SHA'), ...selfSigned([SAN]) },
      refusal: /no trusted authority/,
    },
    'a certificate for another name': {
      secure: await issue(['other.example']),
      refusal: /for another name(?!.*NODE_EXTRA)/,
    },
    'an expired certificate': {
      secure: await issue(['127.0.0.1'], -1),
      refusal: /expired(?!.*NODE_EXTRA)/,
    },
    'TLS 1.0 alone': {
      secure: {
        ...issued,
        minVersion: 'TLSv1',
        maxVersion: 'TLSv1',
        ciphers: 'DEFAULT@SECLEVEL=0',
      },
      refusal: /older than TLS 1\.2/,
    },
    'raw deflate': coded('deflate', deflateRawSync(PAGE)),
    'deflate with its header': coded('deflate', deflateSync(PAGE)),
    'x-gzip': coded('x-gzip', gzipSync(PAGE)),
    GZIP: coded('GZIP', gzipSync(PAGE)),
    'several gzip members': coded(
      'gzip',
      Buffer.concat([gzipSync(PAGE.subarray(0, 9)), gzipSync(PAGE.subarray(9))]),
    ),
    'padding after gzip': coded('gzip', Buffer.concat([gzipSync(PAGE), Buffer.alloc(4)])),
    'two codings': coded('gzip, br', brotliCompressSync(gzipSync(PAGE))),
    identity: coded('identity', PAGE),
    'a charset in place of a coding': coded('UTF-8', PAGE),
    'gzip that is none': { ...coded('gzip', PAGE), refusal: /not what its Content-Encoding says/ },
    'a stray semicolon after a charset': {
      reply: sized('', Buffer.from(`<p>${WORDS}`, 'utf16le'), 'text/html;;charset=utf-16le;'),
      isBeyondNode: true,
    },
    'a Refresh header': {
      reply: sized('Refresh: 0; url=/next\r\n', Buffer.from('<p>One moment')),
      isBeyondNode: true,
    },
    'three hundred headers': {
      reply: sized(Array.from({ length: 300 }, (_, n) => `X-${n}: 1\r\n`).join('')),
    },
  }

  async function start([
    name,
    { secure, host = '127.0.0.1', reply = sized(''), isAbrupt, ...expected },
  ]) {
    const talk = (socket) => {
      socket
        .on('error', () => {})
        .once('data', (request) => {
          const bytes = String(request).startsWith('GET /next') ? sized('') : reply
          if (isAbrupt) socket.write(bytes, () => socket.destroy())
          else socket.end(bytes)
        })
    }
    const { port } = await listen(
      t,
      secure ? tls.createServer(secure, talk) : net.createServer(talk),
    )
    return { name, url: `${secure ? 'https' : 'http'}://${host}:${port}/`, ...expected }
  }
  const caFile = join(tempFolder(), 'extra.pem')
  writeFileSync(caFile, [ca, ...Object.values(own)].map(({ cert }) => cert).join('\n'))
  return { caFile, rows: await Promise.all(Object.entries(table).map(start)) }
}

/** It uses nothing from this file, so that it can run in another process. */
export const readWithNode = (urls) =>
  Promise.all(
    urls.map((url) =>
      fetch(url)
        .then((reply) => reply.text())
        .catch(() => ''),
    ),
  )

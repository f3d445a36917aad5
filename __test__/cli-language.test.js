/** The command follows `LANG`. */
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { exec } from './support/index.js'
import { prose, times } from './support/pages.js'
import { freePort, serve } from './support/servers.js'

const COMMAND = fileURLToPath(new URL('../lib/cli/index.js', import.meta.url))
const env = { ...process.env, LC_ALL: '', LC_MESSAGES: '', LANG: 'zh_CN.UTF-8' }
const cli = (...args) => exec(process.execPath, [COMMAND, ...args], { env })

test('errors, notes and advice are in Chinese, and name flags', async (t) => {
  const site = await serve(t, {
    '/': `<h1>Long</h1>${times(30, (n) => `<p>${prose(n, 4)}`)}`,
    '/gbk.txt': {
      headers: { 'content-type': 'text/plain; charset=utf-8' },
      body: Buffer.from('61b3b1cfab', 'hex'),
    },
  })
  const allowed = ['--allow-host', '127.0.0.1']
  for (const [args, expected] of [
    [['fetch', site.url], /是内网地址.*--allow-host 127\.0\.0\.1:\d+/],
    [['fetch', `127.0.0.1:${await freePort()}`, ...allowed], /拒绝了连接/],
    [['fetch', site.url, '--mode', 'sideways'], /--mode 应为：main, full.*之一/],
    [['fetch', site.url, '--mdoe', 'full'], /是否想输入 --mode/],
    [['fetch', site.url, '--mode'], /--mode 需要一个值/],
    [['fetch', site.url, '--allow-host', 'a/b'], /已忽略第 1 项/],
    [['fetch', site.url, ...allowed, '--max-chars', '500'], /继续读取，请加上 --offset \d+/],
    [['fetch', site.url, ...allowed, '--find', 'xylophone'], /没有段落含有这些词语.*--find/],
    [['fetch', `${site.url}/gbk.txt`, ...allowed], /--charset gbk/],
    [['read', 'no-such.pdf'], /no-such\.pdf 不存在/],
    [['search', 'q', '--engine', 'searxng'], /--searxng-url/],
    [
      ['research', 'xylophone', '--url', site.url, '--url', `${site.url}/none`, ...allowed],
      /--keywords[^]*状态码 404/,
    ],
    [['doctor', 'no-such-profile'], /没有 DSH 配置/],
  ]) {
    const { stderr } = await cli(...args)
    assert.match(stderr, expected)
    assert.doesNotMatch(stderr, /\b(the|is|to|of|not)\b|模型|Uplink 设置|[{}]/i)
  }
})

test('the help has the same flags in each language', async () => {
  const flags = (text) => new Set(text.match(/--[a-z-]+/g))
  const { stdout } = await cli('--help')
  assert.match(stdout, /^用法：/)
  assert.deepEqual(
    flags(stdout),
    flags(readFileSync(new URL('../locale/usage/en.txt', import.meta.url), 'utf8')),
  )
})

test('JSON is for programs, and stays in English', async () => {
  const { error } = JSON.parse((await cli('fetch', '127.0.0.1:9', '--json')).stdout)
  assert.match(error.message, /^Refused to fetch/)
})

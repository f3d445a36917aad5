/**
 * `npm run bench:chat`: our stream beside a bare WebSocket client, on a gateway that replays frames
 * in its own process.
 */
import { fork } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { usePublishedBuild } from './lib/published.js'
import { median } from './lib/support.js'

/** @typedef {(script: object, onDelta: (text: string) => void) => Promise<void>} Client */

usePublishedBuild()
const { WebSocket } = await import('ws')
const home = (process.env.DSH_HOME = mkdtempSync(join(tmpdir(), 'uplink-bench-')))
const gateway = fork(new URL('lib/replaying-gateway.js', import.meta.url))
const [gatewayURL] = await once(gateway, 'message')
const uplink = new (await import('../lib/core.js')).Uplink({ jiuwen: { gatewayURL } })

/** @type {Record<string, Client>} */
const CLIENTS = {
  async ours(script, onDelta) {
    for await (const chunk of uplink.chat({
      sessionId: randomUUID(),
      text: JSON.stringify(script),
    }))
      if (chunk.type === 'text-delta') onDelta(chunk.text)
  },
  async bare(script, onDelta) {
    const socket = new WebSocket(gatewayURL).on('message', (data) => {
      const { event, payload } = JSON.parse(String(data))
      if (event === 'connection.ack')
        socket.send(
          JSON.stringify({
            type: 'req',
            id: randomUUID(),
            method: 'chat.send',
            params: { session_id: randomUUID(), content: JSON.stringify(script) },
          }),
        )
      else if (event === 'chat.delta') onDelta(payload.content)
      else if (payload.is_processing === false) socket.close()
    })
    await once(socket, 'close')
  },
}

/** Each delta holds the time at which it was sent. @param {Client} client */
async function delayMs(client) {
  /** @type {number[]} */
  const delays = []
  await client({ count: 400, pauseMs: 4 }, (text) =>
    delays.push(Number(process.hrtime.bigint() - BigInt(text.split(' ')[0])) / 1e6),
  )
  return median(delays)
}

/**
 * Fails if a word is lost, or comes from another session.
 * @param {Client} client
 * @param {number} count
 */
async function receive(client, count) {
  const word = `${randomUUID().slice(0, 6)} `
  let text = ''
  let first = 0
  let last = 0
  await client({ count, word }, (delta) => {
    text += delta
    first ||= performance.now()
    if (text.length === count * word.length) last = performance.now()
  })
  if (text !== word.repeat(count)) throw new Error('A session got the wrong text')
  return (1000 * count) / (last - first)
}

/** @param {(client: Client) => Promise<number>} measure */
async function compare(measure) {
  /** @type {Record<string, number[]>} */
  const runs = { ours: [], bare: [] }
  for (let round = 0; round < 5; round++)
    for (const [name, client] of Object.entries(CLIENTS)) runs[name].push(await measure(client))
  return Object.values(runs).map(median)
}

/** @type {number[]} */
const resident = []
for (let round = 0; round < 10; round++) {
  await Promise.all(Array.from({ length: 100 }, () => receive(CLIENTS.ours, 1000)))
  resident.push(Math.round(process.memoryUsage.rss() / 2 ** 20))
}
console.log(
  `100 sessions at once, nothing crossed. Resident MiB after each round: ${resident.join(', ')}`,
)
const [ourDelay, bareDelay] = await compare(delayMs)
console.log(
  `Median delay of a delta: ${ourDelay.toFixed(2)} ms, bare ${bareDelay.toFixed(2)} ms, added ${(ourDelay - bareDelay).toFixed(2)} ms`,
)
const [ourRate, bareRate] = await compare((client) => receive(client, 100_000))
console.log(
  `A burst of 100,000 deltas: ${Math.round(ourRate)} a second, bare ${Math.round(bareRate)}, ratio ${(ourRate / bareRate).toFixed(2)}`,
)

await uplink.close()
gateway.kill()
rmSync(home, { recursive: true })

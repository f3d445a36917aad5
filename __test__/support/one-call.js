/** Makes the call that its argument describes, and prints how it went. */
import { Uplink } from '../../lib/core.js'

const { settings, fetch, chat, asNobody } = JSON.parse(process.argv[2])
const uplink = new Uplink(settings)
// No file's permissions bind root.
if (asNobody && process.getuid() === 0) process.setuid(65_534)

async function call() {
  if (fetch) return { chars: (await uplink.fetch(fetch)).totalChars }
  let text = ''
  for await (const { block } of uplink.chat(chat)) text += block?.text ?? ''
  return { text }
}

const started = performance.now()
const result = await call().then(
  (value) => ({ outcome: 'read', ...value }),
  ({ code, message }) => ({ outcome: code, message }),
)
console.log(JSON.stringify({ ...result, ms: Math.round(performance.now() - started) }))
await uplink.close()

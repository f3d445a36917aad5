/**
 * A mock gateway whose message ends in a script: `{ count, pauseMs }` for timed deltas, or
 * `{ count, word }` for a burst. It sends its parent its address, and answers any message with the
 * number of MCP registrations.
 */
import { setTimeout as sleep } from 'node:timers/promises'
import { startMockGateway } from '../../scripts/lib/mock-gateway.js'

/** What the real gateway sends with each delta. */
const id = 'f'.repeat(32)
const USUAL_FIELDS = {
  execution_id: id,
  output_phase_id: id,
  output_order: { request_id: id, sequence: 4 },
  timestamp: 1_798_220_161_691.141,
}

/** @param {import('../../scripts/lib/mock-gateway.js').Turn} turn */
async function onTurn({ params, emit, socket }) {
  const { count, pauseMs, word } = JSON.parse(
    /\{"count"[^}]*\}(?![^]*\{"count")/.exec(params.content)?.[0] ?? '',
  )
  // Held back and written at once, so that the client is measured and not this server.
  const wire = /** @type {import('node:net').Socket} */ (Reflect.get(socket, '_socket'))
  if (word) wire.cork()
  for (let sent = 0; sent < count; sent++) {
    emit('chat.delta', { content: word ?? `${process.hrtime.bigint()} `, ...USUAL_FIELDS })
    if (pauseMs) await sleep(pauseMs)
  }
  // A turn that ends with no final frame counts as cancelled.
  emit('chat.final', { content: '', ...USUAL_FIELDS })
  if (word) wire.uncork()
}

const servers = new Set()
/** @type {Record<string, (params: Record<string, any>) => object>} */
const methods = {
  ...Object.fromEntries(
    ['mcp.connect', 'session.rename', 'session.plan_status', 'skills.list'].map((name) => [
      name,
      () => ({}),
    ]),
  ),
  'mcp.register_custom': ({ name }) => ({ count: servers.add(name).size }),
  'mcp.delete_custom': ({ name }) => ({ deleted: servers.delete(name) }),
  'mcp.list': () => ({
    items: [...servers].map((name) => ({ name, connection_state: 'connected' })),
  }),
}

process.send?.((await startMockGateway({ onTurn, methods })).url)
process.on('message', () => process.send?.(servers.size))
process.on('disconnect', () => process.exit())

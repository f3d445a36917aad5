import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { Engine } from '../../lib/engine.js'
import { startMockGateway } from '../../scripts/lib/mock-gateway.js'
import { collect, open } from './index.js'

/** A mock gateway, and a session with it. */
export async function setUp(t, options, jiuwen) {
  const gateway = await startMockGateway(options)
  t.after(gateway.close)
  const settings = { jiuwen: { gatewayURL: gateway.url, ...jiuwen } }
  const uplink = open(t, settings)
  const sessionId = randomUUID()
  const sent = (method = 'chat.send') =>
    gateway.requests.filter((request) => request.method === method).map(({ params }) => params)
  return {
    gateway,
    settings,
    uplink,
    sessionId,
    sent,
    say: (text, more) => collect(uplink.chat({ sessionId, text, ...more })),
  }
}

/** Resolves once the plugin has read every frame that the mock gateway has sent on `socket`. */
export function delivered(socket) {
  socket.ping()
  return once(socket, 'pong')
}

/** One turn as DSH asks for it. Gives the text as DSH keeps it: from the ends of the blocks. */
export async function streamForDsh(
  t,
  settings,
  request,
  serve = async () => null,
  watchPermissions,
) {
  const engine = new Engine()
  t.after(() => engine.close())
  engine.configure({ jiuwen: { hostSync: false, ...settings.jiuwen } })
  const messages = [{ id: 'm', role: 'user', content: [{ type: 'text', text: 'go' }] }]
  const whole = { sessionId: randomUUID(), messages, isSideCall: false, facts: {}, ...request }
  let text = ''
  const host = { watchInbox: () => () => {}, watchPermissions, serve }
  for await (const chunk of engine.chatForDsh(whole, host))
    if (chunk.type === 'block-end' && chunk.block.type === 'text') text += chunk.block.text
  return text
}

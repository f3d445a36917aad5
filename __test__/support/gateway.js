/** A real JiuwenSwarm gateway in a fresh home, with a scripted model behind it. */
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { appendFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { WebSocket } from 'ws'
import { root } from '../../scripts/lib/run.js'
import { installGateway } from '../../scripts/lib/setup.js'
import { succeed } from './dsh.js'
import { tempFolder, until } from './index.js'
import { freePort, serve } from './servers.js'

/** The gateway wraps what it was sent in a JSON envelope, after a lead-in line. */
function unwrap(content) {
  const text = typeof content === 'string' ? content : JSON.stringify(content)
  try {
    return JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1)).content
  } catch {
    return undefined
  }
}

/**
 * Each call of the agent takes the next step queued with `script()`:
 * `{ reasoning, text, tools, status, hold }`. `hold` is a promise to await after the text. A step
 * may be a function of the call. With none queued, the model says "OK".
 */
async function startModel(t) {
  const steps = []
  const calls = []
  /** While this is set, calls that lack this text take no step, and are not recorded. */
  let awaitedText
  async function complete(request, response) {
    // A cancelled turn may hang up in the middle of its request.
    const body = await json(request).catch(() => undefined)
    if (!body) return
    const isAgent = body.tools?.length > 0
    const isScripted = isAgent && JSON.stringify(body.messages).includes(awaitedText ?? '')
    let step = { text: isAgent ? 'OK' : 'red' }
    if (isScripted) {
      awaitedText = undefined
      step = steps.shift() ?? step
      const said = body.messages
        .filter(({ role }) => role === 'user')
        .map(({ content }) => unwrap(content))
        .filter((text) => typeof text === 'string')
      const call = {
        body,
        said,
        all: JSON.stringify(body.messages),
        results: body.messages.filter(({ role }) => role === 'tool').map(({ content }) => content),
      }
      calls.push(call)
      if (typeof step === 'function') step = step(call)
      response.on('close', () => (call.wasCut = !response.writableEnded))
    }
    const usage = {
      prompt_tokens: 100,
      completion_tokens: 20,
      total_tokens: 120,
      prompt_tokens_details: { cached_tokens: 40 },
    }
    const base = { id: 'c', created: 1, model: body.model }
    if (step.status || !body.stream) {
      const reply = step.status
        ? { error: { message: 'scripted failure' } }
        : {
            ...base,
            usage,
            choices: [
              {
                index: 0,
                finish_reason: 'stop',
                message: { role: 'assistant', content: step.text },
              },
            ],
          }
      return response
        .writeHead(step.status ?? 200, { 'content-type': 'application/json' })
        .end(JSON.stringify(reply))
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    const send = (fields) =>
      response.write(
        `data: ${JSON.stringify({ ...base, object: 'chat.completion.chunk', ...fields })}\n\n`,
      )
    const delta = (fields, reason = null) =>
      send({ choices: [{ index: 0, delta: fields, finish_reason: reason }] })
    if (step.reasoning) delta({ role: 'assistant', reasoning_content: step.reasoning })
    for (const part of [step.text ?? []].flat()) {
      if (typeof part === 'string') delta({ role: 'assistant', content: part })
      else await part()
    }
    await step.hold
    const tools = step.tools?.map(([name, input], index) => ({
      index,
      id: `call_${randomUUID()}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }))
    if (tools) delta({ role: 'assistant', tool_calls: tools })
    delta({}, tools ? 'tool_calls' : 'stop')
    send({ choices: [], usage })
    response.end('data: [DONE]\n\n')
  }
  const { url } = await serve(t, { '/v1/chat/completions': complete })
  /** Replaces the queue, and returns the calls made from now on. */
  const script = (...next) => {
    steps.splice(0, Infinity, ...next)
    calls.length = 0
    awaitedText = undefined
    return calls
  }
  /** As `script`, but the steps begin with the first call that holds `text`. */
  const scriptFor = (text, ...next) => (script(...next), (awaitedText = text), calls)
  return { url, script, scriptFor }
}

export async function startGateway(t) {
  const command = installGateway()
  const home = tempFolder()
  const model = await startModel(t)
  const ports = {
    WEB_PORT: await freePort(),
    GATEWAY_PORT: await freePort(),
    AGENT_SERVER_PORT: await freePort(),
  }
  // These two settings stop the only calls that it makes to the outside.
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    LANG: 'C.UTF-8',
    PYTHONPATH: join(root, '__test__/support/python'),
    JIUWENSWARM_CONFIG_URL: 'off',
    JIUWENSWARM_ENABLE_ORIGIN_CHECK: '1',
    ...ports,
  }
  const dotEnv = {
    API_BASE: `${model.url}/v1`,
    API_KEY: 'scripted-key',
    MODEL_NAME: 'scripted-1',
    TEAM_SKILLS_HUB_BASE_URL: `${model.url}/hub`,
    ...ports,
  }
  await succeed(command('jiuwenswarm-init'), [], { env, cwd: home, timeout: 300_000 })
  appendFileSync(
    join(home, '.jiuwenswarm/config/.env'),
    Object.entries(dotEnv)
      .map(([name, value]) => `\n${name}=${value}`)
      .join(''),
  )
  let running
  /** The launcher passes SIGTERM on to its two servers. SIGKILL must reach each. */
  async function stop(signal) {
    const { child, exited } = running
    if (child.exitCode !== null || child.signalCode !== null) return
    process.kill(signal === 'SIGKILL' ? -child.pid : child.pid, signal)
    await exited
  }
  const kill = () => stop('SIGKILL')
  t.after(kill)
  const url = `ws://127.0.0.1:${ports.WEB_PORT}/ws`

  async function rpc(method, params = {}, ms = 60_000) {
    const socket = new WebSocket(url, { origin: 'http://127.0.0.1' })
    const id = randomUUID()
    return new Promise((resolve, reject) => {
      socket.on('error', reject).on('message', (data) => {
        const frame = JSON.parse(data)
        if (frame.event === 'connection.ack')
          socket.send(JSON.stringify({ type: 'req', id, method, params }))
        if (frame.id === id)
          resolve(frame.ok ? frame.payload : Promise.reject(new Error(`${method}: ${frame.error}`)))
      })
      setTimeout(() => reject(new Error(`${method} got no answer`)), ms).unref()
    }).finally(() => socket.terminate())
  }

  async function start() {
    const options = { env, cwd: home, stdio: 'ignore', detached: true }
    const child = spawn(command('jiuwenswarm-app'), [], options)
    running = { child, exited: once(child, 'exit') }
    await until(
      () => rpc('session.list', {}, 5000).catch(() => false),
      'the gateway to start',
      400_000,
    )
  }
  await start()
  const restart = async (signal) => (await stop(signal), start())
  /** Waits until a session's history on disk has a record that `matches`. No socket is opened. */
  function recorded(sessionId, matches) {
    const path = join(home, '.jiuwenswarm/agent/sessions', sessionId, 'history.jsonl')
    const records = () => readFileSync(path, 'utf8').split('\n').slice(0, -1)
    return until(() => records().some((line) => matches(JSON.parse(line))), String(matches))
  }
  const { script, scriptFor } = model
  return {
    url,
    port: ports.WEB_PORT,
    home,
    rpc,
    kill,
    stop,
    start,
    restart,
    recorded,
    script,
    scriptFor,
  }
}

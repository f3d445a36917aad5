/** What Linux says of a running process. */
import { readdirSync, readFileSync, readlinkSync } from 'node:fs'

/** @param {number} pid */
export function usageOf(pid) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8')
  const field = (/** @type {string} */ name) => Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(status)?.[1])
  const isSocket = (/** @type {string} */ file) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${file}`).startsWith('socket:')
    } catch {
      // It was closed meanwhile.
      return false
    }
  }
  const files = readdirSync(`/proc/${pid}/fd`)
  return { residentMB: Math.round(field('VmRSS') * 1.024) / 1000, threads: field('Threads'), files: files.length, sockets: files.filter(isSocket).length }
}

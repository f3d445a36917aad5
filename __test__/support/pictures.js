/** Writes PNG files, and reads their size and their pixels. */
import { crc32, deflateSync, inflateSync } from 'node:zlib'

function chunk(type, data) {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)])
  bytes.writeUInt32BE(data.length)
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4)
  return bytes
}

/** Writes a black PNG file. It holds only `rows` of the rows that it claims. */
export function png(width, height, rows = height) {
  const header = Buffer.from([...Array(8).fill(0), 8, 0, 0, 0, 0])
  header.writeUInt32BE(width)
  header.writeUInt32BE(height, 4)
  const chunks = [
    chunk('IHDR', header),
    chunk('IDAT', deflateSync(Buffer.alloc((width + 1) * rows))),
    chunk('IEND', Buffer.alloc(0)),
  ]
  return Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), ...chunks])
}

function paeth(left, up, corner) {
  const distance = (value) => Math.abs(left + up - corner - value)
  return [left, up, corner].reduce((best, value) =>
    distance(value) < distance(best) ? value : best,
  )
}

/**
 * Reads the `image` of a result. `colourAt` takes a position as shares of the width and the height,
 * and returns its red, green and blue.
 */
export function readPng({ data }) {
  const file = Buffer.from(data, 'base64')
  const width = file.readUInt32BE(16)
  const height = file.readUInt32BE(20)
  const channels = { 0: 1, 2: 3, 6: 4 }[file[25]]
  function colourAt(x, y) {
    const packed = []
    for (let at = 8; at < file.length; at += 12 + file.readUInt32BE(at)) {
      if (file.toString('latin1', at + 4, at + 8) === 'IDAT')
        packed.push(file.subarray(at + 8, at + 8 + file.readUInt32BE(at)))
    }
    const rows = inflateSync(Buffer.concat(packed))
    const length = width * channels
    let above = Buffer.alloc(length)
    for (let row = 0; row <= y * height; row++) {
      const filter = rows[row * (length + 1)]
      const line = rows.subarray(row * (length + 1) + 1, (row + 1) * (length + 1))
      for (let at = 0; at < length; at++) {
        const left = line[at - channels] ?? 0
        const up = above[at]
        const corner = above[at - channels] ?? 0
        line[at] += filter === 4 ? paeth(left, up, corner) : [0, left, up, (left + up) >> 1][filter]
      }
      above = line
    }
    const start = Math.floor(x * width) * channels
    return [...above.subarray(start, start + 3)]
  }
  return { width, height, colourAt }
}

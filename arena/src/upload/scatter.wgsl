// Puts tightly packed values in their places. One invocation writes one record.

// The packed upload, seen two ways. `records[0].x` counts the records that follow it. Each is
// (first row in the arena, first row in `rows` << 5 | number of rows).
@group(0) @binding(0) var<storage, read> records: array<vec2u>;
@group(0) @binding(1) var<storage, read> rows: array<vec4u>;

// As much of the arena as one binding can reach, and in `first_row.x` where that part starts.
@group(0) @binding(2) var<storage, read_write> arena: array<vec4u>;
@group(0) @binding(3) var<uniform> first_row: vec4u;

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= records[0].x {
        return;
    }
    let record = records[id.x + 1u];
    let source = record.y >> 5u;
    let end = arrayLength(&arena);
    for (var i = 0u; i < (record.y & 31u); i++) {
        // A row that lies before this part wraps around, so one test covers both ends.
        let row = record.x + i - first_row.x;
        if row < end {
            arena[row] = rows[source + i];
        }
    }
}

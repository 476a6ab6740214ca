// Culls a pool for several views, in three dispatches whose y is the view.
//
// `mark` sets a bit for each object that is seen, in the masks of its level of detail. `scan`
// counts the bits ahead of each mask. An object's position in the list is then the rank of its
// bit, and a draw's instances lie between the ranks of its bin's two ends, both of which `emit`
// writes. No counter is raced for, so the order is that of the places, as it is on the CPU.

const TILE = 128u;
const MOST_LEVELS = 8u;
const MOST_VIEWS = 16u;
const EVERYWHERE = 0x1.fffffep+127f;

// A vacant place is on no layer.
struct Object { center: vec3f, radius: f32, layers: u32, slot: u32, bin: u32 }

struct View {
    planes: array<vec4f, 6>,
    eye: vec3f,
    // Of which it may choose: 1 without an eye.
    levels: u32,
    layers: u32,
    // Where its parts of `output` start.
    arguments: u32,
    list: u32,
    // Of its list. After a rejected upload, `objects` may still hold more than that.
    room: u32,
}

// One level of one bin. It is zeros for a level that the mesh lacks.
struct Draw {
    first: u32,
    past_last: u32,
    base_vertex: u32,
    indexed: u32,
    start: u32,
    end: u32,
    beyond_squared: f32,
    arguments: u32,
}

struct Job {
    places: u32,
    // They reach past the last place, so that the end of every bin has a rank.
    tiles: u32,
    levels: u32,
    draw_count: u32,
    views: array<View, MOST_VIEWS>,
    // `levels` for each bin.
    draws: array<Draw>,
}

// What one view sees of one tile, at one level.
struct Tally { mask: vec4u, before: u32 }

@group(0) @binding(0) var<storage> objects: array<Object>;
@group(0) @binding(1) var<storage> job: Job;
@group(0) @binding(2) var<storage, read_write> tallies: array<Tally>;
@group(0) @binding(3) var<storage, read_write> output: array<u32>;

fn tally_of(view: u32, level: u32, tile: u32) -> u32 {
    return (view * job.levels + level) * job.tiles + tile;
}

fn count(mask: vec4u) -> u32 {
    return dot(countOneBits(mask), vec4u(1));
}

// How many of a view's list come before this lane of a tile.
fn rank(tally: Tally, lane: u32) -> u32 {
    let words = vec4u(0, 1, 2, 3);
    let whole = select(vec4u(), tally.mask, words < vec4u(lane / 32));
    let part = tally.mask[lane / 32] & ((1u << (lane % 32)) - 1);
    return tally.before + count(whole) + countOneBits(part);
}

fn sees(view: u32, object: Object) -> bool {
    var seen = (object.layers & job.views[view].layers) != 0;
    for (var i = 0; i < 6; i++) {
        seen &= dot(job.views[view].planes[i], vec4f(object.center, 1)) >= -object.radius;
    }
    return seen;
}

fn level_of(view: u32, object: Object) -> u32 {
    if object.radius == EVERYWHERE {
        return 0;
    }
    let offset = object.center - job.views[view].eye;
    var level = 0u;
    for (var next = 1u; next < job.views[view].levels; next++) {
        let beyond = job.draws[object.bin * job.levels + next].beyond_squared;
        if beyond > 0 && dot(offset, offset) > beyond * (object.radius * object.radius) {
            level = next;
        }
    }
    return level;
}

var<workgroup> marks: array<array<atomic<u32>, 4>, MOST_LEVELS>;

@compute @workgroup_size(TILE)
fn mark(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let place = group.x * TILE + lane;
    if place < job.places {
        let object = objects[place];
        if sees(group.y, object) {
            atomicOr(&marks[level_of(group.y, object)][lane / 32], 1u << (lane % 32));
        }
    }
    workgroupBarrier();
    if lane < job.levels {
        tallies[tally_of(group.y, lane, group.x)].mask = vec4u(
            atomicLoad(&marks[lane][0]),
            atomicLoad(&marks[lane][1]),
            atomicLoad(&marks[lane][2]),
            atomicLoad(&marks[lane][3]),
        );
    }
}

var<workgroup> sums: array<u32, TILE>;

// One workgroup for each view, in which each lane takes an equal share of the tallies.
@compute @workgroup_size(TILE)
fn scan(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let share = (job.levels * job.tiles + TILE - 1) / TILE;
    let start = tally_of(group.y, 0, lane * share);
    let end = min(start + share, tally_of(group.y + 1, 0, 0));

    var sum = 0u;
    for (var i = start; i < end; i++) {
        sum += count(tallies[i].mask);
    }
    sums[lane] = sum;
    workgroupBarrier();

    var before = 0u;
    for (var i = 0u; i < lane; i++) {
        before += sums[i];
    }
    for (var i = start; i < end; i++) {
        tallies[i].before = before;
        before += count(tallies[i].mask);
    }
}

// Each invocation serves the place and the draw of its number.
@compute @workgroup_size(TILE)
fn emit(@builtin(global_invocation_id) id: vec3u) {
    if id.x < job.places {
        list_object(id.y, id.x);
    }
    if id.x < job.draw_count {
        write_arguments(id.y, id.x % job.levels, job.draws[id.x]);
    }
}

fn list_object(view: u32, place: u32) {
    let lane = place % TILE;
    for (var level = 0u; level < job.views[view].levels; level++) {
        let tally = tallies[tally_of(view, level, place / TILE)];
        if ((tally.mask[lane / 32] >> (lane % 32)) & 1) != 0 {
            let position = rank(tally, lane);
            if position < job.views[view].room {
                output[job.views[view].list + position] = objects[place].slot;
            }
        }
    }
}

fn position_of(view: u32, level: u32, place: u32) -> u32 {
    let tally = tallies[tally_of(view, level, place / TILE)];
    return min(rank(tally, place % TILE), job.views[view].room);
}

fn write_arguments(view: u32, level: u32, draw: Draw) {
    if draw.first == draw.past_last {
        return;
    }
    let start = position_of(view, level, draw.start);
    let end = position_of(view, level, draw.end);

    let at = job.views[view].arguments + draw.arguments;
    output[at] = draw.past_last - draw.first;
    output[at + 1] = end - start;
    output[at + 2] = draw.first;
    // Without indices there is no base vertex, and the first instance takes its word.
    output[at + 3] = draw.base_vertex;
    output[at + 3 + draw.indexed] = job.views[view].list + start;
}

//! The planes of a projection.

/// A unit normal that points inwards, and the origin's distance along it.
pub(super) type Plane = [f32; 4];

/// Every point lies on it, so it culls nothing.
pub(super) const NO_PLANE: Plane = [0.0; 4];

/// The four sides, and then the two depths, of a matrix that is given by columns.
pub(super) fn planes_of(world_to_clip: [f32; 16]) -> [Plane; 6] {
    let row = |row: usize| [0, 4, 8, 12].map(|column| f64::from(world_to_clip[column + row]));
    let [x, y, z, w] = [0, 1, 2, 3].map(row);
    let w_plus = |sign: f64, row: [f64; 4]| [0, 1, 2, 3].map(|i| w[i] + sign * row[i]);
    let [left, right] = [w_plus(1.0, x), w_plus(-1.0, x)];
    let [bottom, top] = [w_plus(1.0, y), w_plus(-1.0, y)];
    let far = Some(w_plus(-1.0, z)).filter(|&far| !is_lost_in_rounding(far, [x, y, w]));
    [left, right, bottom, top, z, far.unwrap_or_default()].map(normalize)
}

/// Whether rounding the matrix to `f32` may have moved its `far` plane by a twentieth of the way to
/// the eye. A perspective's is the difference of two rows, which agree ever more as far / near grows.
fn is_lost_in_rounding(far: [f64; 4], [x, y, w]: [[f64; 4]; 3]) -> bool {
    if length(&far) > length(&w) / 2.0 {
        return false;
    }
    // The eye is where those three rows are 0.
    let cross = |a: [f64; 4], b: [f64; 4], i: usize| {
        a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]
    };
    let volume = dot(&x, &[0, 1, 2].map(|i| cross(y, w, i)));
    let eye = [0, 1, 2]
        .map(|i| -(x[3] * cross(y, w, i) + y[3] * cross(w, x, i) + w[3] * cross(x, y, i)) / volume);
    let at_eye = (dot(&far, &eye) + far[3]).abs();
    let reach = length(&eye) + at_eye / length(&far);
    2.0 * f64::from(f32::EPSILON) * length(&w) * reach > at_eye / 20.0
}

/// Of the first three elements.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// In `f64`, where no square of an `f32` overflows or vanishes.
fn length(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

fn normalize(plane: [f64; 4]) -> Plane {
    let length = length(&plane);
    if length == 0.0 {
        // The far plane of an infinite projection.
        return NO_PLANE;
    }
    plane.map(|element| ((element / length) as f32).clamp(f32::MIN, f32::MAX))
}

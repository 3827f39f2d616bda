//! `math.h`, and the arithmetic on `long long` that IA-32 has no instruction for.

use fox_frames::operation::Format;

use super::{Call, Done, Function, Returned};
use crate::c::cells::Cell;
use crate::c::fault::{Fault, Use};

/// Each function for `double`, and under its second name for `float`.
macro_rules! table {
    (one: $($one:literal $one_f:literal $unary:expr,)* ; two: $($two:literal $two_f:literal $binary:expr,)* ; $($other:tt)*) => {
        &[
            $(($one, |call| Ok($unary(call.double()?).into())),)*
            $(($one_f, |call| Ok(single($unary(call.float(Format::Single)?)))),)*
            $(($two, |call| Ok($binary(call.double()?, call.double()?).into())),)*
            $(($two_f, |call| Ok(single($binary(call.float(Format::Single)?, call.float(Format::Single)?)))),)*
            $($other)*
        ]
    };
}

pub const FUNCTIONS: &[(&str, Function)] = table! {
    one:
    "sqrt" "sqrtf" f64::sqrt, "cbrt" "cbrtf" f64::cbrt, "fabs" "fabsf" f64::abs,
    "floor" "floorf" f64::floor, "ceil" "ceilf" f64::ceil, "round" "roundf" f64::round,
    "trunc" "truncf" f64::trunc, "rint" "rintf" f64::round_ties_even,
    "exp" "expf" f64::exp, "exp2" "exp2f" f64::exp2,
    "log" "logf" f64::ln, "log2" "log2f" f64::log2, "log10" "log10f" f64::log10,
    "sin" "sinf" f64::sin, "cos" "cosf" f64::cos, "tan" "tanf" f64::tan,
    "asin" "asinf" f64::asin, "acos" "acosf" f64::acos, "atan" "atanf" f64::atan,
    "sinh" "sinhf" f64::sinh, "cosh" "coshf" f64::cosh, "tanh" "tanhf" f64::tanh,
    ; two:
    "pow" "powf" f64::powf, "fmod" "fmodf" std::ops::Rem::rem, "atan2" "atan2f" f64::atan2,
    "hypot" "hypotf" f64::hypot, "fmin" "fminf" f64::min, "fmax" "fmaxf" f64::max,
    "copysign" "copysignf" f64::copysign,
    ;
    ("lround", |call| Ok((call.double()?.round() as i32).into())),
    ("ldexp", |call| Ok(libm::ldexp(call.double()?, call.int()?).into())),
    ("frexp", frexp),
    ("modf", modf),
    ("__isnan", |call| Ok(call.double()?.is_nan().into())),
    ("__isinf", |call| call.double().map(|it| (if it.is_infinite() { it.signum() as i32 } else { 0 }).into())),
    ("__finite", |call| Ok(call.double()?.is_finite().into())),
    ("abs", |call| Ok(call.int()?.wrapping_abs().into())),
    ("labs", |call| Ok(call.int()?.wrapping_abs().into())),
    ("llabs", |call| Ok(Returned::Pair((call.pair()? as i64).unsigned_abs(), Cell::SET))),
    ("__muldi3", multiply),
    ("__divdi3", |call| divide(call, |left, right| (left as i64).wrapping_div(right as i64) as u64)),
    ("__moddi3", |call| divide(call, |left, right| (left as i64).wrapping_rem(right as i64) as u64)),
    ("__udivdi3", |call| divide(call, |left, right| left / right)),
    ("__umoddi3", |call| divide(call, |left, right| left % right)),
    ("__ashldi3", |call| shift(call, u64::wrapping_shl)),
    ("__lshrdi3", |call| shift(call, u64::wrapping_shr)),
    ("__ashrdi3", |call| shift(call, |bits, count| (bits as i64).wrapping_shr(count) as u64)),
    ("__floatundixf", |call| Ok((call.pair()? as f64).into())),
    ("__fixunsxfdi", |call| Ok(Returned::Pair(call.float(Format::Extended)? as i128 as u64, Cell::SET))),
};

fn single(number: f64) -> Returned {
    f64::from(number as f32).into()
}

fn frexp(call: &mut Call) -> Done {
    let ((fraction, exponent), to) = (libm::frexp(call.double()?), call.pointer()?);
    call.write_integer(to, 4, exponent as u64)?;
    Ok(fraction.into())
}

fn modf(call: &mut Call) -> Done {
    let ((fraction, whole), to) = (libm::modf(call.double()?), call.pointer()?);
    call.write_float(to, Format::Double, whole)?;
    Ok(fraction.into())
}

/// These stand for operators, so an operand that was never set only makes the result so.
/// Yields the value, its unset bits, and their origin.
fn operand(call: &mut Call) -> Done<(u64, u64, u32)> {
    let ((low, first), (high, second)) = (call.any_word()?, call.any_word()?);
    let join = |low: u32, high: u32| u64::from(high) << u32::BITS | u64::from(low);
    Ok((join(low, high), join(first.unset, second.unset), first.mixed(second).tag))
}

fn result(value: u64, unset: u64, origin: u32) -> Done {
    Ok(Returned::Pair(value, Cell::of(if unset == 0 { 0 } else { u32::MAX }, origin)))
}

fn multiply(call: &mut Call) -> Done {
    let (left, right) = (operand(call)?, operand(call)?);
    result(left.0.wrapping_mul(right.0), left.1 | right.1, left.2.max(right.2))
}

fn divide(call: &mut Call, operator: fn(u64, u64) -> u64) -> Done {
    let ((left, unset, origin), right) = (operand(call)?, operand(call)?);
    if right.1 != 0 {
        call.state.found(Fault::Unset { origin: right.2, used: Use::Divisor })?;
    }
    if right.0 == 0 {
        return Err(call.state.stop(Fault::DivisionByZero).into());
    }
    result(operator(left, right.0), unset, origin)
}

fn shift(call: &mut Call, operator: fn(u64, u32) -> u64) -> Done {
    let ((bits, unset, origin), (count, cell)) = (operand(call)?, call.any_word()?);
    let origin = if cell.unset != 0 { cell.tag } else { origin };
    result(operator(bits, count), operator(unset, count) | u64::from(cell.unset), origin)
}

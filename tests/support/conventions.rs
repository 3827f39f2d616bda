//! Conventions made at random, each of which its machine must accept.

use fastrand::Rng;

pub const BUILT_IN: [&str; 6] = ["cdecl", "sm213", "lc2200", "control-link", "registers", "static"];
/// All but `static`.
pub const FOR_FOX: &[&str] = BUILT_IN.split_last().unwrap().1;

/// The text of a convention with records on the stack, for C and on IA-32 for FOX too.
pub fn random(seed: u64, machine: &str) -> String {
    let random = &mut Rng::with_seed(seed);
    let (working, others, frame_pointer) = match machine {
        "ia32" => ("eax ecx edx", "ebx edi", "ebp"),
        "sm213" => ("r0 r1 r2", "r4", "r7"),
        _ => ("$v0 $t0 $t1", "$a0 $a1 $a2 $s0 $s1 $s2", "$fp"),
    };
    let mut pick = |choices: &[&'static str]| *random.choice(choices).unwrap();
    let pushes = machine == "ia32";
    let frame = pick(&["none", "saved-by-caller", "saved-by-callee"]);
    let saver = if pushes { "callee" } else { pick(&["caller", "callee"]) };
    let may_pop = frame != "saved-by-caller" && saver == "callee";
    let choices = [
        ("frame-pointer", frame),
        ("return-address-saved-by", saver),
        ("arguments-popped-by", if may_pop { pick(&["caller", "callee"]) } else { "caller" }),
        ("argument-order", pick(&["first-to-last", "last-to-first"])),
        ("local-order", pick(&["first-highest", "first-lowest"])),
        ("stack-moves", pick(&["word-by-word", "all-at-once"])),
        ("stack-pointer", if pushes { "last-word" } else { pick(&["last-word", "next-word"]) }),
    ];
    let mut text: String = choices.map(|(key, value)| format!("{key} = \"{value}\"\n")).concat();

    let (mut kept, mut lost): (Vec<_>, Vec<_>) = others.split(' ').partition(|_| random.bool());
    lost.extend(working.split(' '));
    random.shuffle(&mut lost);
    let arguments = lost[..random.usize(0..lost.len())].to_vec();
    let result = *random.choice(&lost).unwrap();
    if frame == "none" {
        if random.bool() { &mut kept } else { &mut lost }.push(frame_pointer);
    }
    text += &format!("alignment = {}\n[{machine}]\n", random.choice([1, 1, 2, 4]).unwrap());
    text += &format!("argument-registers = {arguments:?}\nresult-register = {result:?}\n");
    text + &format!("caller-saved = {lost:?}\ncallee-saved = {kept:?}\n")
}

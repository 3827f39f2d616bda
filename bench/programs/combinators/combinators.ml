type result = Failed | Parsed of int * int list

(* Each [();] makes the function return a closure, which is then called with one argument. *)
let token (wanted : int) =
  (); function first :: rest when first = wanted -> Parsed (1, rest) | _ -> Failed

let either p q = (); fun tokens -> match p tokens with Failed -> q tokens | first -> first

let both p q =
  (); fun tokens ->
    match p tokens with
    | Failed -> Failed
    | Parsed (a, rest) -> (match q rest with Failed -> Failed | Parsed (b, rest) -> Parsed (a + b, rest))

let many p =
  let rec more count tokens =
    match p tokens with Failed -> Parsed (count, tokens) | Parsed (n, rest) -> more (count + n) rest
  in
  fun tokens -> more 0 tokens

let later cell = (); fun tokens -> !cell tokens

let rec write depth seed rest =
  if depth = 0 || seed mod 7 = 0 then (seed mod 3) :: rest
  else
    let right = write (depth - 1) ((seed * 1019 + 7) mod 1048573) (4 :: rest) in
    3 :: write (depth - 1) ((seed * 1021 + 12345) mod 1048573) right

let rec run p tokens rounds hash =
  if rounds = 0 then hash
  else
    let count = match p tokens with Parsed (count, _) -> count | Failed -> 0 in
    run p tokens (rounds - 1) ((hash + count) mod 1000003)

let cell = ref (fun _ -> Failed)
let atom = either (token 0) (either (token 1) (token 2))
let term = either atom (both (token 3) (both (many (later cell)) (token 4)))
let () = cell := term

let input position = int_of_string Sys.argv.(position + 1)
let () = Printf.printf "%d\n" (run term (write (input 0) 1 []) (input 1) 0)

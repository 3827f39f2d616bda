let least (a : int) b = if a < b then a else b

let word size seed =
  let letters = Array.make size 0 and seed = ref seed in
  for i = 0 to size - 1 do
    seed := ((!seed * 1021) + 12345) mod 1048573;
    letters.(i) <- !seed / 16 mod 4
  done;
  letters

let distance (a : int array) b =
  let table = Array.init (Array.length a + 1) (fun i -> Array.make (Array.length b + 1) i) in
  for j = 0 to Array.length b do
    table.(0).(j) <- j
  done;
  for i = 1 to Array.length a do
    let row = table.(i) and above = table.(i - 1) in
    for j = 1 to Array.length b do
      let change = if a.(i - 1) = b.(j - 1) then 0 else 1 in
      row.(j) <- least (least above.(j) row.(j - 1) + 1) (above.(j - 1) + change)
    done
  done;
  table.(Array.length a).(Array.length b)

let () =
  let size = int_of_string Sys.argv.(1) and hash = ref 0 in
  for round = 1 to int_of_string Sys.argv.(2) do
    hash := ((!hash * 31) + distance (word size round) (word size (round + 500000))) mod 1000003
  done;
  Printf.printf "%d\n" !hash

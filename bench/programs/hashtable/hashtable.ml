type chain = Empty | Entry of { key : int * int; mutable count : int; rest : chain }
type table = { mutable size : int; mutable buckets : chain array }

let bucket_of buckets (a, b) = ((a * 613) + b) mod Array.length buckets

let rec find chain ((a, b) as key) =
  match chain with
  | Entry { key = c, d; rest; _ } when c <> a || d <> b -> find rest key
  | _ -> chain

let rec fold_chain f acc = function
  | Empty -> acc
  | Entry e -> fold_chain f (f acc e.key e.count) e.rest

let rec fold f acc buckets i =
  if i = Array.length buckets then acc else fold f (fold_chain f acc buckets.(i)) buckets (i + 1)

let link buckets key count =
  let i = bucket_of buckets key in
  buckets.(i) <- Entry { key; count; rest = buckets.(i) };
  buckets

let count table key =
  match find table.buckets.(bucket_of table.buckets key) key with
  | Entry e -> e.count <- e.count + 1
  | Empty ->
      ignore (link table.buckets key 1);
      table.size <- table.size + 1;
      if table.size > Array.length table.buckets then
        table.buckets <- fold link (Array.make ((2 * Array.length table.buckets) + 1) Empty) table.buckets 0

let rec fill table steps seed =
  if steps = 0 then table
  else (
    count table (seed mod 400, seed / 400 mod 250);
    fill table (steps - 1) (((seed * 1021) + 12345) mod 1048573))

let rec run steps rounds hash =
  if rounds = 0 then hash
  else
    let table = fill { size = 0; buckets = Array.make 7 Empty } steps rounds in
    run steps (rounds - 1) (fold (fun h (a, _) n -> ((h * 31) + (a * n)) mod 1000003) hash table.buckets 0)

let () = Printf.printf "%d\n" (run (int_of_string Sys.argv.(1)) (int_of_string Sys.argv.(2)) 0)

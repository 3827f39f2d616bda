let rec fill text i seed =
  if i = Array.length text - 1 then text
  else
    let kind = i / 7 * 5 mod 13 in
    text.(i) <-
      (if i mod 7 = 0 then 1 + (seed / 8 mod 6)
       else if kind < 4 then 10 + (seed mod 10)
       else 20 + (seed mod 26));
    fill text (i + 1) (((seed * 1021) + 12345) mod 1048573)

let rec emit text i hash token = start text i (((hash * 31) + token) mod 1000003)

and start text i hash =
  let c = text.(i) in
  if c >= 20 then name text (i + 1) hash c
  else if c >= 10 then whole text (i + 1) hash (c - 10)
  else if c = 2 then string text (i + 1) hash 0
  else if c = 5 then comment text (i + 1) hash
  else if c = 0 then hash
  else start text (i + 1) hash

and name text i hash code =
  if text.(i) >= 10 then name text (i + 1) hash (((code * 2) + text.(i)) mod 4096)
  else emit text i hash code

and whole text i hash n =
  let c = text.(i) in
  if c >= 10 && c < 20 then whole text (i + 1) hash (((n * 10) + c - 10) mod 65536)
  else if c = 4 then fraction text (i + 1) hash n 0
  else emit text i hash n

and fraction text i hash n places =
  let c = text.(i) in
  if c >= 10 && c < 20 then fraction text (i + 1) hash (n + c) (places + 1)
  else emit text i hash (n + places)

and string text i hash size =
  let c = text.(i) in
  if c = 0 then hash
  else if c = 2 then emit text (i + 1) hash size
  else if c = 3 then escape text (i + 1) hash size
  else string text (i + 1) hash (size + 1)

and escape text i hash size = if text.(i) = 0 then hash else string text (i + 1) hash (size + 2)

and comment text i hash =
  if text.(i) = 0 || text.(i) = 6 then start text i hash else comment text (i + 1) hash

let rec run text rounds hash =
  if rounds = 0 then hash else run text (rounds - 1) (start text (rounds mod 100) hash)

let () =
  let text = fill (Array.make (int_of_string Sys.argv.(1)) 0) 0 1 in
  Printf.printf "%d\n" (run text (int_of_string Sys.argv.(2)) 0)

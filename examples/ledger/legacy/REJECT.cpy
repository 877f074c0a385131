      * A POSTING THAT WAS NOT MADE, 18 BYTES.
       01  REJECT-REC.
           05  REJ-NUMBER          PIC 9(7) COMP-3.
           05  REJ-ACCT            PIC X(6).
           05  REJ-REASON          PIC X(8).
